package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/internal/study/compare"
)

func compareCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare DESIGN DESIGN...",
		Short: "Play the first design's arrivals through each switch, and pair the figures",
		Long: `Compare gives every design the first one's arrivals and seed, and the longest warm-up and
measured time of any. Each keeps its own policies, such as priorities and shapers.
It shows how each differs from the first, with a 95% interval.`,
		Example: `  opsemu compare lines.yaml rotor.yaml
  opsemu compare lines.yaml rotor.yaml --set traffic.load=0.3 --out study`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return fmt.Errorf("compare takes two or more design files, and was given %d", len(args))
			}
			return nil
		},
		ValidArgsFunction: designFiles,
	}
	changes := setFlag(cmd)
	out := cmd.Flags().String("out", "", "write comparison.json, report.html and its plots into `DIR`")
	cmd.MarkFlagDirname("out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lineup, err := compare.Load(cmd.Context(), args, *changes...)
		if err != nil {
			return err
		}
		if *out != "" {
			release, err := save.Claim(*out)
			if err != nil {
				return err
			}
			defer release()
		}
		update, wipe := c.progress("comparing")
		comparison, err := lineup.Run(cmd.Context(), update)
		wipe()
		if err != nil {
			return err
		}
		printing := emit(c, comparison, compare.Table)
		if *out == "" {
			return printing
		}
		return cmp.Or(comparison.Save(*out, args, *changes), printing)
	}
	return cmd
}

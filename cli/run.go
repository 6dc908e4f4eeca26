package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/study/audit"
	"opsemu.example/opsemu/units"
)

func runCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run DESIGN",
		Short: "Emulate a design, and show it beside its models",
		Long: `Emulate a design, and show it beside its models.

If the design has a contracts section and does not meet it, the exit status is 3, and strategy
cards say what would mend it.`,
		Example: `  opsemu run fdl.yaml
  opsemu run fdl.yaml --set traffic.model=pcap --set traffic.file=my.pcap
  opsemu run fdl.yaml --set contracts.loss_max=1% --out review --sign private.pem`,
		Args: exactly("design file"), ValidArgsFunction: designFiles,
	}
	job := audit.Job{Progress: c.progress}
	changes := setFlag(cmd)
	pathFlag(cmd, &job.Out, "out", "write result.json, manifest.json and report.html into `DIR`")
	pathFlag(cmd, &job.Sign, "sign", "sign the manifest with the Ed25519 key in `PRIVATE.pem`")
	pathFlag(cmd, &job.Amends, "amends", "chain the manifest to an earlier `MANIFEST`")
	pathFlag(cmd, &job.Departures, "departures",
		"record each packet of the first replication in a .csv or .pcapng `FILE`")
	pathFlag(cmd, &job.Flows, "flows", "record each flow of the first replication in a .csv `FILE`")
	pathFlag(cmd, &job.Series, "series", "record the first replication, interval by interval, in a .csv `FILE`")
	pathFlag(cmd, &job.Frames, "frames", "copy the capture to a .pcapng `FILE`, with each frame's fate as a comment")
	cmd.Flags().Var((*spanValue)(&job.Interval), "interval",
		"the `TIME` of each row of --series, on the file's clock (default: about 1,000 rows)")
	cmd.Flags().BoolVar(&job.Enforce, "enforce", false, "if a contract is not met, apply the first card and run again")
	cmd.MarkFlagDirname("out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.File, job.Changes = args[0], *changes
		job.Emulate = func(ctx context.Context, d opsemu.Design) (*opsemu.Result, error) {
			update, wipe := c.progress("emulating")
			defer wipe()
			settling, _ := c.progress("settling")
			runner := opsemu.Runner{Progress: update, Settling: settling}
			return job.Records.Run(ctx, d, runner)
		}
		job.Print = func(o audit.Outcome) error { return emit(c, o, audit.WriteTable) }
		return job.Do(cmd.Context())
	}
	return cmd
}

// A spanValue is the value of a flag that takes a time above 0.
type spanValue units.Time

func (*spanValue) Type() string { return "time" }

func (v *spanValue) String() string {
	if *v == 0 {
		return ""
	}
	return units.Time(*v).String()
}

func (v *spanValue) Set(text string) error {
	if err := (*units.Time)(v).UnmarshalText([]byte(text)); err != nil || *v > 0 {
		return err
	}
	return errors.New("write a time above 0, such as 10ms")
}

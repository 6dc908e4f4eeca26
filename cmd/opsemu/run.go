package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/departures"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/save"
	"opsemu.example/opsemu/internal/show"
)

func runCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run DESIGN",
		Short: "Emulate a design, and show it beside its models",
		Example: `  opsemu run fdl.yaml
  opsemu run fdl.yaml --set traffic.model=pcap --set traffic.file=my.pcap`,
		Args: exactly("design file"), ValidArgsFunction: designFiles,
	}
	changes := setFlag(cmd)
	record := cmd.Flags().String("departures", "", "record each packet of the first replication in a .csv or .pcapng `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		design, err := opsemu.Load(args[0], *changes...)
		if err != nil {
			return err
		}
		for _, input := range append(design.Files(), args[0]) {
			if save.Same(input, *record) {
				return fault.Input("--departures %s: %s reads that file; choose another name", *record, args[0])
			}
		}
		result, err := c.emulate(cmd.Context(), design, *record)
		if result == nil {
			return err
		}
		return cmp.Or(emit(c, result, show.Result), err)
	}
	return cmd
}

// emulate runs a design, and records its departures if record names a file. If only the record
// fails, it returns the result too.
func (c *console) emulate(ctx context.Context, design opsemu.Design, record string) (*opsemu.Result, error) {
	update, wipe := c.progress("emulating")
	defer wipe()
	runner := opsemu.Runner{Progress: update}
	if record == "" {
		return runner.Run(ctx, design)
	}
	file, err := departures.Create(record, int(cmp.Or(design.Switch.Outputs, design.Switch.Inputs)))
	if err != nil {
		return nil, err
	}
	defer file.Discard()
	runner.Departures = file.Add
	result, err := runner.Run(ctx, design)
	if err != nil {
		return nil, err
	}
	if n := result.Window.Replications; n > 1 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s holds only the first of %d replications. Set run.replications to 1 to record all packets.", record, n))
	}
	return result, file.Commit()
}

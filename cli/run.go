package cli

import (
	"context"

	"github.com/spf13/cobra"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/study/audit"
	"opsemu.example/opsemu/internal/study/departures"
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
	cmd.Flags().BoolVar(&job.Enforce, "enforce", false, "if a contract is not met, apply the first card and run again")
	cmd.MarkFlagDirname("out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		job.File, job.Changes = args[0], *changes
		job.Emulate = func(ctx context.Context, d opsemu.Design) (*opsemu.Result, error) {
			update, wipe := c.progress("emulating")
			defer wipe()
			settling, _ := c.progress("settling")
			runner := opsemu.Runner{Progress: update, Settling: settling}
			return departures.Records{Departures: job.Departures, Flows: job.Flows}.Run(ctx, d, runner)
		}
		job.Print = func(o audit.Outcome) error { return emit(c, o, audit.WriteTable) }
		return job.Do(cmd.Context())
	}
	return cmd
}

// Package cli is the opsemu command. A program that registers its own schedulers with package
// sched calls [Main], and then has every command and flag.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/present/show"
)

// The exit statuses.
const (
	done        = 0
	unfinished  = 1
	badInput    = 2
	failed      = 3 // a contract, a verification or a target
	interrupted = 130
)

// Main runs the command line in os.Args, and exits with its status.
func Main() {
	if os.Getenv("GOMEMLIMIT") == "" { // near it the collector works harder, instead of letting the heap double
		debug.SetMemoryLimit(1 << 30)
	}
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop)   // a second Ctrl-C kills
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error like a full disk, and drafts are removed
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs a command line, and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := &console{stdout: stdout, stderr: stderr, format: tableFormat}
	root := &cobra.Command{
		Use:   "opsemu",
		Short: "Emulate contention in optical packet and circuit switches",
		Long: `Opsemu emulates an optical switch that a file describes. It gives loss, contention and delay
with 95% intervals, beside the usual approximations and, where one exists, the exact answer.

Exit status: 0 done; 1 could not finish; 2 bad input; 3 a contract, a verification or a target
failed; 130 interrupted.`,
		Example:       "  opsemu init fdl\n  opsemu run fdl.yaml --set traffic.load=0.6",
		Version:       opsemu.Version(),
		SilenceErrors: true, SilenceUsage: true,
	}
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), refuseRepeats(cmd))
		understood = err == nil
		return err
	}
	root.PersistentFlags().Var(&c.format, "format", "how to print the result")
	root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{string(tableFormat), string(jsonFormat)},
		cobra.ShellCompDirectiveNoFileComp))
	cobra.EnableCommandSorting = false
	root.AddCommand(
		initCommand(c),
		runCommand(c),
		modelCommand(c),
		inspectCommand(c),
		sweepCommand(c),
		compareCommand(c),
		solveCommand(c),
		verifyCommand(c),
	)
	countFlags(root)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if _, unprinted := errors.AsType[*fs.PathError](err); err != nil && !understood && !unprinted {
		err = fault.Input("%w", err).Advise("see %s --help", cmd.CommandPath())
	}
	return report(ctx, stderr, err)
}

func report(ctx context.Context, stderr io.Writer, err error) int {
	switch {
	case err == nil:
		return done
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "opsemu: interrupted")
		return interrupted
	}
	fmt.Fprintln(stderr, "opsemu:", show.Text(err.Error()))
	switch {
	case errors.Is(err, fault.ErrFailed):
		return failed
	case errors.Is(err, opsemu.ErrInput):
		return badInput
	}
	return unfinished
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"opsemu.example/opsemu/internal/present/save"
	"opsemu.example/opsemu/units"
)

// A console is where a command prints: results to stdout, progress and remarks to stderr.
type console struct {
	stdout, stderr io.Writer
	format         format
}

// A format is the value of --format.
type format string

const (
	tableFormat format = "table"
	jsonFormat  format = "json"
)

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "table|json" }

func (f *format) Set(text string) error {
	if *f = format(strings.ToLower(text)); *f != tableFormat && *f != jsonFormat {
		return errors.New("write table or json")
	}
	return nil
}

// emit prints a command's result in the chosen format.
func emit[T any](c *console, result T, table func(io.Writer, T) error) error {
	if c.format == jsonFormat {
		table = save.JSON
	}
	if err := table(c.stdout, result); err != nil {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return nil
}

// setFlag adds --set to a command that reads designs.
func setFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("set", nil, "change a key of the design, as in `KEY=VALUE`; KEY=null removes it")
}

// progress returns a function that shows a share of work and the time left, on a terminal only, and
// one that wipes the line. Any goroutine may call them.
func (c *console) progress(label string) (update func(done units.Ratio), wipe func()) {
	if file, ok := c.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func(units.Ratio) {}, func() {}
	}
	var lock sync.Mutex
	var start time.Time // of the latest round, which began with the share first
	var first, last units.Ratio
	shown := time.Now()
	draw := func(line string) { fmt.Fprintf(c.stderr, "\r%-60s\r", line) }
	update = func(done units.Ratio) {
		lock.Lock()
		defer lock.Unlock()
		if start.IsZero() || done < last {
			start, first = time.Now(), done
		}
		last = done
		if time.Since(shown) > 200*time.Millisecond && done > first {
			left := time.Duration(min(float64(time.Since(start))*float64((1-done)/(done-first)), 1e18))
			draw(fmt.Sprintf("%s: %.0f%%, %v left", label, 100*done, left.Round(time.Second)))
			shown = time.Now()
		}
	}
	return update, func() {
		lock.Lock()
		defer lock.Unlock()
		draw("")
	}
}

// exactly asks for one argument, and says what it is.
func exactly(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s, and was given %d", cmd.Name(), what, len(args))
		}
		return nil
	}
}

// designFiles completes the names of design files.
var designFiles = cobra.FixedCompletions([]string{"yaml", "yml", "json", "toml"}, cobra.ShellCompDirectiveFilterFileExt)

package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A singleValue is the value of a flag that cannot repeat. It counts how often it is given.
type singleValue struct {
	pflag.Value
	given int
}

func (v *singleValue) Set(text string) error {
	v.given++
	return v.Value.Set(text)
}

// countFlags prepares a command and those under it for [refuseRepeats].
func countFlags(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if _, isList := flag.Value.(pflag.SliceValue); !isList && flag.Value.Type() != "func" {
			flag.Value = &singleValue{Value: flag.Value}
		}
	})
	for _, inner := range cmd.Commands() {
		countFlags(inner)
	}
}

// refuseRepeats refuses a flag that was given twice, and would keep only its last value.
func refuseRepeats(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if v, single := flag.Value.(*singleValue); single && v.given > 1 {
			err = fmt.Errorf("--%s is given %d times, and cannot repeat; keep one", flag.Name, v.given)
		}
	})
	return err
}

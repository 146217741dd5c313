package main

import (
	"os"

	"github.com/spf13/cobra"

	"grind/sim"
)

func generateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "generate [SCENARIO]",
		Short:   "Print exactly the events that run delivers, in delivery order",
		Example: "  grind generate --players 100 --weeks 2 > events.csv",
	}
	flags := addScenarioFlags(command)
	format := command.Flags().String("format", "csv", "csv or jsonl")
	command.RunE = func(command *cobra.Command, args []string) error {
		scenario, err := flags.load(args)
		if err != nil {
			return err
		}
		return sim.Generate(command.Context(), scenario, simOptions(flags.scratch), os.Stdout, *format)
	}
	return command
}

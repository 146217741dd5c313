package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"grind/input"
	"grind/reports"
	"grind/scenarios"
	"grind/sim"
	"grind/sim/domains"
)

func initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a scenario to start from (default: scenario.yaml)",
		Args:  cobra.MaximumNArgs(1),
	}
	builtin := command.Flags().String("from", "",
		"start from this `name`: a built-in scenario, or one of "+strings.Join(scenarios.StarterNames(), ", ")+
			" (all but xp begin a design of your own)")
	command.RunE = func(_ *cobra.Command, args []string) error {
		text, err := scenarios.StarterText(cmp.Or(*builtin, "xp"))
		if err != nil {
			return err
		}
		path := append(args, "scenario.yaml")[0]
		if err := writeNew(path, text); errors.Is(err, fs.ErrExist) {
			return input.Errorf("%s already exists: name another file", path)
		} else if err != nil {
			return input.Errorf("writing the scenario: %w", err)
		}
		if bytes.Contains(text, []byte(scenarios.SchemaFile)) {
			if err := writeSchemaBeside(path); err != nil {
				return err
			}
		}
		_, err = fmt.Printf("Wrote %s. Edit it, then: grind run %s\n", path, shellescape.Quote(path))
		return err
	}
	return command
}

// writeSchemaBeside leaves any schema that is already there.
func writeSchemaBeside(scenarioPath string) error {
	schema, err := scenarios.JSONSchema()
	if err != nil {
		return err
	}
	err = writeNew(filepath.Join(filepath.Dir(scenarioPath), scenarios.SchemaFile), schema)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func writeNew(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a scenario file, for an editor",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := scenarios.JSONSchema()
			if err == nil {
				_, err = fmt.Printf("%s\n", schema)
			}
			return err
		},
	}
}

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "Show the built-in scenarios and the designs",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			builtins := reports.Table{Header: []string{"SCENARIO", "WHAT IT SHOWS"}}
			for _, name := range scenarios.BuiltinNames() {
				s, err := scenarios.Load(name, scenarios.Overrides{})
				if err != nil {
					return err
				}
				builtins.Rows = append(builtins.Rows, []string{name, s.Description})
			}
			designs := reports.Table{Header: []string{"DESIGN", "DOMAIN", "WRITE", "READ", "WEAKNESS"}}
			for _, domain := range domains.All() {
				for _, d := range domain.Designs {
					designs.Rows = append(designs.Rows, []string{
						d.Name, string(domain.Name), d.Write, d.Read, d.Weakness,
					})
				}
			}
			_, err := fmt.Printf("%s\n\n%s\n", builtins.Text(2), designs.Text(5))
			return err
		},
	}
}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [SCENARIO]",
		Short: "Validate a scenario and see that it fits; try a design of your own on its real store",
	}
	flags := addScenarioFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		scenario, err := flags.load(args)
		if err != nil {
			return err
		}
		checked, err := sim.Check(command.Context(), scenario, simOptions(flags.scratch))
		if err != nil {
			return err
		}
		text := fmt.Sprintf("%s is valid. Players: %s. Deliveries: about %s. Variants: %d. Thresholds: %d.",
			scenario.Name,
			humanize.Comma(int64(checked.Players)), humanize.Comma(checked.Deliveries), len(scenario.Variants),
			len(scenario.Thresholds))
		if checked.Estimate.DiskBytes > 0 {
			text += "\n" + checked.Estimate.String()
		}
		for _, found := range checked.Reviews {
			text += "\n\n" + found.Variant
			text += labelled("write", found.Write) + labelled("read", found.Read) + labelled("WARNING", found.Warnings)
		}
		_, err = fmt.Println(text)
		return err
	}
	return command
}

// labelled puts each text on a new, indented line, after a label.
func labelled(label string, texts []string) (lines string) {
	for _, text := range texts {
		lines += fmt.Sprintf("\n  %-8s %s", label, strings.ReplaceAll(text, "\n", "\n         "))
	}
	return lines
}

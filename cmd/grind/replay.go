package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"grind/input"
	"grind/reports"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/xp"
	"grind/sim"
	"grind/sim/workload/xpsim"
	"grind/units"
)

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "replay FILE... --design D",
		Short:   "Feed a small event file through a design, and print what each player would see",
		Example: "  grind replay docs/examples/late-win.csv --design rollup",
		Args:    cobra.MinimumNArgs(1),
	}
	scenario := config.Defaults()
	var variant scenarios.Variant
	var until *units.Time
	var scratch string
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&variant.Design, "design", "", `the design; see "grind list"`)
	flags.StringVar((*string)(&scenario.Store), "store", scenarios.Memory, storeUsage())
	flags.Var(optional(&until, "time"), "until", "leave out deliveries after this RFC 3339 time")
	flags.Var(optional(&variant.Period, "duration"), "period", "between runs of the design's job (default 1d)")
	flags.Var(optional(&variant.Grace, "duration"), "grace", "how far the cut is held back (default 1h)")
	asJSON := flags.Bool("json", false, "print JSON")
	addFileFlags(flags, &scenario.DateOrder, &scratch)
	addServerFlags(flags, &scenario.Options)

	command.RunE = func(command *cobra.Command, args []string) error {
		if variant.Design == "" {
			return input.Errorf(`replay needs a --design, such as rollup-safe; "grind list" shows them all`)
		}
		scenario.Events = args[0]
		scenario.MoreEvents = args[1:]
		scenario.Variants = []scenarios.Variant{variant}
		if err := scenarios.ResolveFlags(&scenario); err != nil {
			return err
		}
		var views []xpsim.View
		options := simOptions(scratch)
		options.Progress.OnlyNotes = true
		err := sim.Replay(command.Context(), &scenario, options, until, func(view xpsim.View) error {
			views = append(views, view)
			return nil
		})
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printViewsAsJSON(views)
		}
		return printViews(views)
	}
	return command
}

func printViewsAsJSON(views []xpsim.View) error {
	out := struct {
		Players map[string]map[string]xp.Progress `json:"players"`
	}{map[string]map[string]xp.Progress{}}
	for _, view := range views {
		out.Players[view.Player] = map[string]xp.Progress{}
		for _, mini := range view.Minis {
			out.Players[view.Player][mini.Mini] = mini.Progress
		}
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

func printViews(views []xpsim.View) error {
	table := reports.Table{Header: []string{"player", "mini", "total", "level", "XP", "to next"}}
	var wrong strings.Builder
	for _, view := range views {
		for _, mini := range view.Minis {
			row := []string{view.Player, mini.Mini}
			for _, n := range []int64{mini.Total, mini.Level, mini.XP, mini.ToNext} {
				row = append(row, strconv.FormatInt(n, 10))
			}
			table.Rows = append(table.Rows, row)
		}
		for _, m := range view.Mistakes {
			fmt.Fprintf(&wrong, "\nWrong: %s has %d XP on %s and should have %d.", view.Player, m.Actual, m.Mini,
				m.Expected)
		}
	}
	_, err := fmt.Printf("%s\n%s\n", table.Text(2), cmp.Or(wrong.String(), "\nEvery total is right."))
	return err
}

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"grind/input"
	"grind/reports"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim"
	"grind/sim/workload"
	"grind/units"
)

// replayFlags choose the one variant to replay: a design alone, or a variant of a scenario.
type replayFlags struct {
	scenarios.Overrides
	scenario, design, variant string
	period, grace             *units.Duration
}

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay FILE... --design D",
		Short: "Feed a small event file through a design, and print what each player would see",
		Example: "  grind replay docs/examples/late-win.csv --design rollup\n" +
			"  grind replay orders.csv --scenario wallet.yaml --variant counter",
		Args: cobra.MinimumNArgs(1),
	}
	var chosen replayFlags
	var until *units.Time
	var scratch string
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&chosen.design, "design", "", `the design; see "grind list"`)
	flags.StringVar(&chosen.scenario, "scenario", "",
		"take the design, its settings and the file's columns from this scenario `file`")
	flags.StringVar(&chosen.variant, "variant", "", "the `name` of one of the scenario's variants")
	flags.StringVar(&chosen.Store, "store", "",
		storeUsage()+", or a service's http:// one (default: the scenario's, or memory)")
	flags.Var(optional(&until, "time"), "until", "leave out deliveries after this RFC 3339 time")
	flags.Var(optional(&chosen.period, "duration"), "period", "between runs of the design's job (default 1d)")
	flags.Var(optional(&chosen.grace, "duration"), "grace", "how far the cut is held back (default 1h)")
	asJSON := flags.Bool("json", false, "print JSON")
	addFileFlags(flags, &chosen.DateOrder, &scratch)
	addServerFlags(flags, &chosen.Options)

	command.RunE = func(command *cobra.Command, args []string) error {
		chosen.Events = args[0]
		chosen.MoreEvents = args[1:]
		scenario, err := chosen.load()
		if err != nil {
			return err
		}
		options := simOptions(scratch)
		options.Progress.OnlyNotes = true
		replayed, err := sim.Replay(command.Context(), scenario, options, until)
		if err != nil {
			return err
		}
		if *asJSON {
			encoder := json.NewEncoder(os.Stdout)
			encoder.SetIndent("", "  ")
			return encoder.Encode(replayed.JSON)
		}
		return printReplayed(replayed)
	}
	return command
}

// load returns a scenario of one variant.
func (f *replayFlags) load() (*scenarios.Scenario, error) {
	switch {
	case f.Events == "":
		return nil, input.Errorf("replay needs the path of a file, and was given an empty one")
	case f.scenario != "":
		return f.loadScenario()
	case f.variant != "":
		return nil, input.Errorf("--variant needs a --scenario; for a built-in design, use --design")
	case f.design == "":
		return nil, input.Errorf(
			`replay needs a --design, such as rollup-safe ("grind list" shows them all), or a --scenario`)
	}
	s := config.Defaults()
	s.Store = store.Address(cmp.Or(f.Store, scenarios.Memory))
	s.Options = f.Options
	s.Events = f.Events
	s.MoreEvents = f.MoreEvents
	s.DateOrder = f.DateOrder
	s.Variants = []scenarios.Variant{{Design: f.design, Period: f.period, Grace: f.grace}}
	return &s, scenarios.ResolveFlags(&s)
}

func (f *replayFlags) loadScenario() (*scenarios.Scenario, error) {
	if f.design != "" && f.variant != "" {
		return nil, input.Errorf("choose with --design or with --variant, and not both")
	}
	if wanted := cmp.Or(f.variant, f.design); wanted != "" {
		f.Designs = []string{wanted}
	}
	s, err := scenarios.Load(f.scenario, f.Overrides)
	if err != nil {
		return nil, cmp.Or(f.unknownVariant(), err)
	}
	names := variantNames(s)
	// A variant's name may also be the design of others.
	chosen := slices.Index(names, cmp.Or(f.variant, f.design))
	if chosen < 0 && len(names) > 1 {
		return nil, input.Errorf("replay takes one variant: choose with --variant from %s", strings.Join(names, ", "))
	}
	v := s.Variants[max(chosen, 0)]
	v.Period = cmp.Or(f.period, v.Period)
	v.Grace = cmp.Or(f.grace, v.Grace)
	s.Variants = []scenarios.Variant{v}
	// These are about timed runs.
	s.Faults = nil
	s.Saturation = nil
	s.Thresholds = nil
	return s, scenarios.ResolveFlags(s)
}

// unknownVariant returns an error if the scenario is valid as a whole, and has no variant of the name that was given.
func (f *replayFlags) unknownVariant() error {
	whole := f.Overrides
	whole.Designs = nil
	s, err := scenarios.Load(f.scenario, whole)
	if isUnknown := err == nil && f.variant != "" && !slices.Contains(variantNames(s), f.variant); !isUnknown {
		return nil
	}
	return input.Errorf("%s has no variant %q: %s", f.scenario, f.variant, input.Suggest(f.variant, variantNames(s)))
}

func variantNames(s *scenarios.Scenario) (names []string) {
	for _, v := range s.Variants {
		names = append(names, v.Name)
	}
	return names
}

func printReplayed(r *workload.Replayed) error {
	for _, row := range r.Rows {
		for i := range row {
			row[i] = printable(row[i])
		}
	}
	var verdict strings.Builder
	for _, m := range r.Mistakes {
		verdict.WriteString("\nWrong: " + printable(m.Message))
	}
	table := reports.Table{Header: r.Header, Rows: r.Rows}
	_, err := fmt.Printf("%s\n%s\n", table.Text(r.TextColumns), cmp.Or(verdict.String(), "\n"+r.AllRight))
	return err
}

// printable keeps a user's text from breaking a line, or steering the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"grind/input"
	"grind/scenarios"
	"grind/serve"
	"grind/sim"
	"grind/sim/k6"
)

const defaultService = "http://" + serve.DefaultListen

// serviceFlags are those of the two commands between which something else loads a service.
type serviceFlags struct {
	*scenarioFlags
	prefix string
}

func addServiceFlags(command *cobra.Command) *serviceFlags {
	f := &serviceFlags{scenarioFlags: addTrafficFlags(command)}
	f.External = true
	f.set.StringArrayVar(&f.stores, "store", nil,
		"the service's `URL` (default: that of your own design, or else "+defaultService+")")
	f.set.StringVar(&f.prefix, "prefix", "",
		"put this `text` before the names of players and tracks, to keep them apart from others")
	return f
}

func (f *serviceFlags) load(args []string) (*scenarios.Scenario, sim.Options, error) {
	options := simOptions(f.scratch)
	options.Prefix = f.prefix
	if len(f.stores) == 0 {
		f.stores = []string{f.defaultStore(args)}
	}
	if len(f.stores) != 1 {
		return nil, options, input.Errorf("--store must be the URL of one service, such as %s", defaultService)
	}
	scenario, err := f.scenarioFlags.load(args)
	return scenario, options, err
}

// defaultStore is the service that the scenario's own design is written for, if it has one.
func (f *serviceFlags) defaultStore(args []string) string {
	scenario, err := f.scenarioFlags.load(args)
	if err != nil { // which loading it for the default service will report, if it still holds there
		return defaultService
	}
	for _, v := range scenario.Variants {
		if v.IsSet() && v.Store.IsService() {
			return string(v.Store)
		}
	}
	return defaultService
}

// whatK6Needs ends the sentence that comes before the command to run it.
func whatK6Needs(plan *k6.Plan) string {
	switch {
	case plan.Served:
		return "grind serve --simulation running"
	case len(plan.Variables) > 0:
		return fmt.Sprintf("%s running, and %s in the environment", plan.URL, strings.Join(plan.Variables, " and "))
	}
	return plan.URL + " running"
}

func exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "k6 [SCENARIO]",
		Short:   "Write a script and its data, for stock k6 to play against grind serve or your own service",
		Example: "  grind export k6 leaderboards && k6 run k6/script.js && grind audit leaderboards",
	}
	flags := addServiceFlags(command)
	flags.set.Var(optional(&flags.Rate, "count"), "rate", "requests a second")
	dir := flags.set.String("out", "k6", "the `folder` to write to")
	command.RunE = func(command *cobra.Command, args []string) error {
		scenario, options, err := flags.load(args)
		if err != nil {
			return err
		}
		plan, err := sim.ExportK6(command.Context(), scenario, options, *dir)
		if err != nil {
			return err
		}
		pace := humanize.Comma(plan.Rate) + " requests a second"
		if m := scenario.Measure; m.Ramp != nil || len(m.Spikes) > 0 {
			pace += fmt.Sprintf(", with any ramp and spikes in the first %s", m.Duration)
		}
		_, err = fmt.Printf("Wrote %s deliveries to %s, which take %s at %s. "+
			"With %s:\n  k6 run %s\n  %s\n",
			humanize.Comma(plan.Deliveries), *dir, time.Duration(plan.Seconds)*time.Second, pace, whatK6Needs(plan),
			shellescape.Quote(filepath.Join(*dir, k6.ScriptFile)), flags.repeat("audit", args, scenario.Seed, "rate"))
		return err
	}
	export := &cobra.Command{
		Use: "export", Short: "Write a scenario's traffic for another load tool", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return input.Errorf("name the tool: grind export k6") },
	}
	export.AddCommand(command)
	return export
}

func auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit [SCENARIO]",
		Short: "Check every answer of a service that something else has loaded",
		Long: `Check every answer of a service that something else, such as an exported k6 script,
has loaded with a scenario's traffic. It writes nothing there.
Give it the scenario and the flags that made the traffic.
It fails, with exit code 99, if any player is wrong; --threshold replaces that rule.`,
		Example: "  grind audit leaderboards --store http://127.0.0.1:8080",
	}
	flags := addServiceFlags(command)
	flags.addThresholdFlag()
	folder := addFolderFlags(flags.set)
	command.RunE = func(command *cobra.Command, args []string) error {
		scenario, options, err := flags.load(args)
		if err != nil {
			return err
		}
		scenario.Thresholds = slices.Clone(flags.Thresholds)
		if len(flags.Thresholds) == 0 {
			scenario.Thresholds = []string{"audit.players_wrong == 0"}
		}
		options.AuditOnly = true
		return runAndReport(command.Context(), sim.Run, scenario, options, *folder,
			flags.repeat("audit", args, scenario.Seed))
	}
	return command
}

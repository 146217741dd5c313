package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"grind/input"
	"grind/reports"
	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/sim"
	"grind/sim/workers"
)

const widestProse = 110

var unfitForPath = regexp.MustCompile(`[^\pL\pN_-]+`)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [SCENARIO]",
		Short: "Play a scenario, audit every player, and report what each design costs",
		Long: "Play a scenario, audit every player, and report what each design costs.\nSCENARIO is a built-in (see " +
			"\"grind list\") or a YAML file; the default is xp-rollups.",
		Example: `  grind run
  grind run --players 1M --store memory
  grind run --store cassandra --store mongo
  grind run --store cassandra --saturate p99=20ms
  grind run leaderboards
  grind run --store http://127.0.0.1:8080
  grind run xp-grace --events export.csv`,
	}
	flags := addScenarioFlags(command)
	folder := addFolderFlags(flags.set)
	keep := command.Flags().Bool("keep", false, "leave the rows on their servers, for --reuse")
	reuse := command.Flags().String("reuse", "",
		"time and audit the kept dataset of this `name`, in place of loading one")
	baseline := flags.set.String("baseline", "", "the `result` that thresholds mean by baseline")
	metrics := flags.set.String("metrics", "",
		"serve Prometheus metrics during the run at this `address`, such as :9464 (loopback, unless it names a host)")
	pods := addWorkerFlags(flags.set)

	command.RunE = func(command *cobra.Command, args []string) error {
		scenario, err := flags.load(args)
		if err != nil {
			return err
		}
		options := simOptions(flags.scratch)
		options.Keep = *keep
		options.Reuse = *reuse
		options.Baseline, err = readBaseline(*baseline)
		if err != nil {
			return err
		}
		play := sim.Run
		switch onWorkers, err := pods.wanted(); {
		case err != nil:
			return err
		case onWorkers && *metrics != "":
			return input.Errorf("--metrics cannot go with --workers")
		case pods.dryRun:
			return workers.Print(os.Stdout, scenario, options, pods.Pods)
		case onWorkers:
			play = func(ctx context.Context, s *scenarios.Scenario, options sim.Options) (*result.Result, error) {
				return workers.Run(ctx, s, options, pods.Pods)
			}
		case *metrics != "":
			server, err := options.Progress.Serve(command.Context(), *metrics)
			if err != nil {
				return err
			}
			defer func() { _ = server.Close() }()
		}
		return runAndReport(command.Context(), play, scenario, options, *folder,
			flags.repeat("run", args, scenario.Seed))
	}
	return command
}

func addFolderFlags(set *pflag.FlagSet) *reports.Folder {
	folder := &reports.Folder{}
	set.StringVar(&folder.Path, "out", "",
		"the `folder` for result.json and report.html (default: a new one in grind-results)")
	set.BoolVar(&folder.Overwrite, "overwrite", false, "replace an earlier result in that folder")
	return folder
}

// runner is sim.Run, or what stands for it.
type runner func(context.Context, *scenarios.Scenario, sim.Options) (*result.Result, error)

func runAndReport(
	ctx context.Context, play runner, scenario *scenarios.Scenario, options sim.Options, folder reports.Folder,
	repeat string,
) error {
	if folder.Path == "" {
		folder.Path = freshFolder(scenario.Name, time.Now())
	}
	if err := folder.Check(); err != nil {
		return err
	}
	found, err := play(ctx, scenario, options)
	if found == nil {
		return err
	}
	found.Command = repeat
	saved, saveErr := folder.Save(found)
	printErr := printSummary(found, saved, saveErr)
	if err := errors.Join(err, saveErr); err != nil {
		return err
	}
	return cmp.Or(verdictOf(found), printErr)
}

func verdictOf(judged *result.Result) error {
	switch threshold.Overall(judged.Thresholds) {
	case result.Failed:
		return errFailed
	case result.Unjudged:
		return errUnjudged
	}
	return nil
}

// proseWidth is 0 when the output is not a terminal, where lines are left whole.
func proseWidth() int {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return min(width, widestProse)
}

func freshFolder(scenario string, now time.Time) string {
	base := filepath.Join("grind-results", unfitForPath.ReplaceAllString(scenario, "-")+now.Format("-20060102-150405"))
	for path, n := base, 2; ; path, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

func printSummary(found *result.Result, saved string, saveErr error) error {
	fmt.Fprintln(os.Stderr)
	err := reports.Terminal(os.Stdout, found, proseWidth())
	if err == nil && saveErr == nil {
		_, err = fmt.Printf("Saved %s and %s\n", filepath.Join(saved, reports.ResultFile),
			filepath.Join(saved, reports.ReportFile))
	}
	return err
}

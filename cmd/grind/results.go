package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"grind/input"
	"grind/reports"
	"grind/reports/compare"
	"grind/reports/gate"
	"grind/reports/result"
	"grind/units"
)

func addFormatFlag(command *cobra.Command, others string) *string {
	command.Flags().SortFlags = false
	return command.Flags().String("format", "text", "text, markdown, html"+others)
}

func readBaseline(path string) (*result.Result, error) {
	if path == "" {
		return nil, nil
	}
	return result.Open(path)
}

func reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "report RESULT", Short: "Print a result in any format", Args: cobra.ExactArgs(1),
		Long:    "Print a result in any format. RESULT is a result.json, or its folder.",
		Example: "  grind report result --format markdown\n  grind report result --format benchstat > new.txt",
	}
	format := addFormatFlag(command, ", junit, csv, hdr (an HdrHistogram log) or benchstat")
	command.RunE = func(_ *cobra.Command, args []string) error {
		found, err := result.Open(args[0])
		if err != nil {
			return err
		}
		if found.Partial {
			fmt.Fprintln(os.Stderr, "grind: the result", compare.ErrPartial)
		}
		return reports.FormatsOf(found, proseWidth()).Write(os.Stdout, *format)
	}
	return command
}

func compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "compare A B", Short: "Say how two results differ, and which differences are clear",
		Args: cobra.ExactArgs(2),
		Example: "  grind compare before after\n  grind compare before after --control ledger\n  grind compare " +
			"result result --variants ledger,rollup-safe",
	}
	var options compare.Options
	format := addFormatFlag(command, "")
	command.Flags().StringSliceVar(&options.Variants, "variants", nil,
		"one variant of A and one of B, to compare in place of namesakes")
	command.Flags().StringVar(&options.Control, "control", "",
		"take each latency as a ratio to that of this `variant`, which has not changed")
	command.RunE = func(_ *cobra.Command, args []string) error {
		a, firstErr := result.Open(args[0])
		b, err := result.Open(args[1])
		if err := cmp.Or(firstErr, err); err != nil {
			return err
		}
		comparison, err := compare.Of(a, b, options)
		if err != nil {
			return err
		}
		return reports.ComparisonDocument(comparison, args[0], args[1]).Formats(proseWidth()).Write(os.Stdout, *format)
	}
	return command
}

func gateCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "gate RESULT", Short: "Pass or fail a result, against its thresholds and a baseline",
		Args: cobra.ExactArgs(1),
		Long: `Pass or fail a result. Beside its scenario's thresholds, every figure that repeats on any machine must be
no worse than the baseline's: errors, wrong answers, the audit, the cost of reads, writes and jobs, what the store
examined, scans, partitions and disk.
Latency is gated only on request. The output names what was held, and what could not be.
Exit codes: 0 passed, 99 failed, 98 cannot be judged.`,
		Example: "  grind gate result --baseline baseline.json\n  grind gate result --baseline baseline.json " +
			"--control ledger --format markdown",
	}
	var options gate.Options
	tolerance := units.Share(gate.DefaultTolerance)
	set := command.Flags()
	baseline := set.String("baseline", "", "the `result` to hold it to")
	set.StringArrayVar(&options.Thresholds, "threshold", nil,
		"require `EXPR` in place of the default checks, such as 'read.rows_per_read <= baseline * 1.05'")
	latencies := set.StringSlice("latency", nil, "also gate these: read.p50, read.p99, write.p50 or write.p99")
	set.StringVar(&options.Control, "control", "",
		"gate latency (by default read.p50) as a ratio to that of this `variant`, which has not changed")
	set.Var(textFlag{&tolerance, "share"}, "tolerance", "how much slower a latency may be")
	format := addFormatFlag(command, " or junit")
	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		if len(*latencies) == 0 && (options.Control != "" || set.Changed("tolerance")) {
			*latencies = []string{"read.p50"}
		}
		options.Latencies, err = latenciesCalled(*latencies)
		if err != nil {
			return err
		}
		// A tolerance of 0 would stand for the default.
		options.Tolerance = max(float64(tolerance), math.SmallestNonzeroFloat64)
		found, err := result.Open(args[0])
		if err != nil {
			return err
		}
		if set.Changed("baseline") && *baseline == "" {
			return input.Errorf("--baseline is empty") // as from a variable that is not set
		}
		options.Baseline, err = readBaseline(*baseline)
		if err != nil {
			return err
		}
		found.Thresholds, err = gate.Judge(found, options)
		if err != nil {
			return err
		}
		var warnings []string
		if options.Baseline != nil {
			warnings = compare.Warnings(options.Baseline, found, compare.ByName(options.Baseline, found))
		}
		formats := reports.GateFormats(found, gate.CoverageOf(found, options), warnings, proseWidth())
		err = formats.Write(os.Stdout, *format)
		if input.IsBad(err) {
			return err
		}
		return cmp.Or(verdictOf(found), err) // a closed pipe must not turn a failure into a pass
	}
	return command
}

// latenciesCalled reads names such as read.p50.
func latenciesCalled(names []string) (latencies []compare.Latency, _ error) {
	var known []string
	for _, l := range compare.Latencies() {
		known = append(known, l.Operation()+"."+l.Percentile())
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, input.Errorf("--latency cannot be %q: %s", name, input.Suggest(name, known))
		}
		latencies = append(latencies, compare.Latencies()[i])
	}
	return latencies, nil
}

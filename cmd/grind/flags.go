package main

import (
	"encoding"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"grind/input"
	"grind/scenarios"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim"
	"grind/sim/progress"
)

// optionalFlag sets a pointer that stays nil unless the flag is given.
type optionalFlag[T any, P interface {
	*T
	encoding.TextUnmarshaler
}] struct {
	target **T
	kind   string
}

func optional[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](target **T, kind string) pflag.Value {
	return optionalFlag[T, P]{target, kind}
}

func (f optionalFlag[T, P]) Type() string { return f.kind }

func (f optionalFlag[T, P]) Set(text string) error {
	*f.target = new(T)
	return P(*f.target).UnmarshalText([]byte(text))
}

func (f optionalFlag[T, P]) String() string {
	if *f.target == nil {
		return ""
	}
	return fmt.Sprint(**f.target)
}

// scenarioFlags are shared by run, generate and check, so that one command line means the same to all three.
type scenarioFlags struct {
	scenarios.Overrides
	seed    uint64
	stores  []string
	events  []string
	scratch string
	set     *pflag.FlagSet
}

// addTrafficFlags adds those that decide the events.
func addTrafficFlags(command *cobra.Command) *scenarioFlags {
	f := &scenarioFlags{set: command.Flags()}
	f.set.SortFlags = false
	f.set.Var(optional(&f.Players, "count"), "players", "how many players, such as 10k or 1M")
	f.set.Var(optional(&f.Weeks, "count"), "weeks", "how many weeks they play")
	f.set.Uint64Var(&f.seed, "seed", 0, "the seed of all randomness (default: the scenario's, or 1)")
	f.set.StringSliceVar(&f.Designs, "designs", nil, "the variants or designs to run, such as ledger,rollup-safe")
	f.set.StringArrayVar(&f.events, "events", nil,
		"play this CSV or JSON Lines `file` in place of generated traffic; repeat it for several")
	addFileFlags(f.set, &f.DateOrder, &f.scratch)
	command.Args = cobra.MaximumNArgs(1)
	return f
}

func addScenarioFlags(command *cobra.Command) *scenarioFlags {
	f := addTrafficFlags(command)
	f.set.StringArrayVar(&f.stores, "store", nil,
		storeUsage()+", or a service's http:// one; repeat it to compare stores")
	f.set.Var(optional(&f.Rate, "count"), "rate", "operations a second while timing")
	f.set.Var(optional(&f.Duration, "duration"), "duration", "how long to time each variant at each age, such as 5s")
	f.set.Var(optional(&f.Saturate, "goal"), "saturate",
		"also find the highest rate that each variant holds within a goal, such as p99=20ms")
	f.addThresholdFlag()
	addServerFlags(f.set, &f.Options)
	return f
}

func (f *scenarioFlags) addThresholdFlag() {
	f.set.StringArrayVar(&f.Thresholds, "threshold", nil,
		"require `EXPR`, such as 'rollup-safe: read.latency_ms.p99 < 5'")
}

func storeUsage() string {
	return fmt.Sprintf("%s; %s (no timing); %s (in Docker); or a %s `URL`", store.Embedded, store.Memory,
		drivers.Names(store.Driver.IsDatabaseServer), drivers.Schemes(store.Driver.IsDatabaseServer))
}

// textFlag sets a quantity in place.
type textFlag struct {
	quantity
	kind string
}

type quantity interface {
	encoding.TextUnmarshaler
	fmt.Stringer
}

func (f textFlag) Type() string          { return f.kind }
func (f textFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }

func addServerFlags(set *pflag.FlagSet, o *store.Options) {
	set.StringVar(&o.Image, "image", "", "the container's image, as name:tag")
	set.Var(textFlag{&o.Nodes, "count"}, "nodes", "how many containers: 1 (the default) or 3")
	set.StringVar(&o.Consistency, "consistency", "", drivers.OptionHelp("consistency"))
	set.Var(textFlag{&o.Replication, "count"}, "replication", drivers.OptionHelp("replication"))
	set.StringVar(&o.Compaction, "compaction", "", drivers.OptionHelp("compaction"))
	set.StringVar(&o.Compression, "compression", "", drivers.OptionHelp("compression"))
	set.StringVar(&o.ReadConcern, "read-concern", "", drivers.OptionHelp("read_concern"))
	set.StringVar(&o.WriteConcern, "write-concern", "", drivers.OptionHelp("write_concern"))
}

func addFileFlags(set *pflag.FlagSet, dateOrder, scratch *string) {
	set.StringVar(dateOrder, "date-order", "", "dmy or mdy, for an event file with dates like 01/02/2026")
	set.StringVar(scratch, "scratch", "", "the `folder` for temporary data (default: the system's)")
}

func (f *scenarioFlags) load(args []string) (*scenarios.Scenario, error) {
	if f.set.Changed("seed") {
		f.Seed = &f.seed
	}
	if len(f.stores) > 0 {
		f.Store, f.MoreStores = f.stores[0], f.stores[1:]
	}
	if slices.Contains(f.events, "") {
		return nil, input.Errorf("--events needs the path of a file, and was given an empty one")
	}
	if len(f.events) > 0 {
		f.Events, f.MoreEvents = f.events[0], f.events[1:]
	}
	return scenarios.Load(f.scenario(args), f.Overrides)
}

func (f *scenarioFlags) scenario(args []string) string {
	return append(args, scenarios.DefaultFor(f.Designs))[0]
}

// repeat returns a command for the same scenario again, into a folder of its own, and without some flags.
func (f *scenarioFlags) repeat(command string, args []string, seed uint64, without ...string) string {
	words := []string{"grind", command, f.scenario(args), "--seed", strconv.FormatUint(seed, 10)}
	f.set.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if many, ok := flag.Value.(pflag.SliceValue); ok {
			values = many.GetSlice()
		} else if flag.Value.Type() == "stringToString" {
			values[0] = strings.Trim(values[0], "[]")
		}
		for _, value := range values {
			if !slices.Contains(append(without, "seed", "out", "overwrite", "scratch", "keep", "metrics"), flag.Name) {
				words = append(words, "--"+flag.Name, store.Redact(value))
			}
		}
	})
	return shellescape.QuoteCommand(words)
}

func simOptions(scratch string) sim.Options {
	return sim.Options{
		Scratch: scratch, Progress: progress.Reporter{
			Out: os.Stderr, Live: progress.NewLive(), Terminal: term.IsTerminal(int(os.Stderr.Fd())),
		},
	}
}

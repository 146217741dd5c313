// Package supporttest walks the table of features, domains and stores. Each cell is really run at a tiny size, with
// a design that is exact, or must be refused with the reason that the table gives.
package supporttest

import (
	"cmp"
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"grind/input"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim"
	"grind/sim/domains"
	"grind/sim/support"
	"grind/sim/workload"
	"grind/units"
)

// ownDesigns has a wallet for each dialect.
//
//go:embed own/*.yaml
var ownDesigns embed.FS

// Column is one store of the table, as a test reaches it.
type Column struct {
	// Heading is one of support.Stores.
	Heading store.Address
	// Reach returns the address at which a domain is to be played.
	Reach func(t *testing.T, domain workload.Domain) store.Address
	// Options are those of every run, and Nodes is how many their Cluster has.
	Options sim.Options
	Nodes   units.Count
	// Only, if it is set, chooses the features to run. Other cells are tried only if they should be refused.
	Only func(config.Feature) bool
	// RemoveDataset removes what --keep has left.
	RemoveDataset func(t *testing.T, name string)
}

// Walk tries every cell of a column. Its domains are played side by side.
func Walk(t *testing.T, column Column) {
	var nodes sync.RWMutex
	for _, domain := range domains.All() {
		t.Run(string(domain.Name), func(t *testing.T) {
			t.Parallel()
			c := &cells{Column: column, domain: domain, address: column.Reach(t, domain), nodes: &nodes}
			for _, feature := range support.Features() {
				reason := support.Refusal(feature, domain, column.Heading)
				if reason == "" && column.Only != nil && !column.Only(feature) {
					continue
				}
				t.Run(string(feature), func(t *testing.T) { c.try(t, feature, reason) })
			}
		})
	}
}

// cells is those of one domain on one store.
type cells struct {
	Column
	domain  workload.Domain
	address store.Address
	// nodes is shared by the cells under way, but one that hits a node must be alone.
	nodes *sync.RWMutex
	// plain is the result of a run with no other feature, which several cells look at.
	plain *result.Result
}

func (c *cells) try(t *testing.T, feature config.Feature, reason string) {
	use, known := c.uses()[feature]
	if !known {
		t.Fatal("the walk does not know how to use this feature")
	}
	hold := c.nodes.RLocker()
	if reason == "" && (feature == config.NodeFaults || feature == config.Elections) {
		hold = c.nodes
	}
	hold.Lock()
	defer hold.Unlock()
	err := use(t)
	switch {
	case reason == "" && err != nil:
		t.Errorf("the table says yes, but: %v", err)
	case reason != "" && (!input.IsBad(err) || !strings.Contains(err.Error(), reason)):
		t.Errorf("want the refusal %q, got: %v", reason, err)
	}
}

// load returns the domain's smallest telling scenario, on the column's store.
func (c *cells) load(t *testing.T) (*scenarios.Scenario, error) {
	name := c.domain.Builtin
	overrides := scenarios.Overrides{
		Store: string(c.address), Players: new(units.Count(12)), Weeks: new(units.Count(2)),
		Rate: new(units.Count(400)), Duration: new(50 * units.Millisecond),
	}
	overrides.Options.Nodes = c.Nodes
	if c.domain.Defines != nil {
		name = writeOwnDesign(t, drivers.Of(c.address).Dialect)
	} else if c.domain.Served != nil {
		overrides.Designs = []string{c.domain.Served.DefaultDesign}
	}
	s, err := scenarios.Load(name, overrides)
	if err != nil {
		return nil, err
	}
	s.Variants = slices.Delete(s.Variants, 1, len(s.Variants))
	s.Thresholds = nil
	s.Traffic.PerWeek = 8
	s.Measure.Ages = nil
	if s.Domain == config.Leaderboards { // whose audit reads every board
		s.Leaderboards.Tracks = 3
		s.Leaderboards.Modes = 2
	}
	return s, nil
}

// writeOwnDesign returns the path of a scenario in a dialect. A store that has none is offered any.
func writeOwnDesign(t *testing.T, dialect string) string {
	text, err := ownDesigns.ReadFile("own/" + cmp.Or(dialect, "http") + ".yaml")
	path := filepath.Join(t.TempDir(), "own.yaml")
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// run plays that scenario after any change to it or to the options, and checks what must hold of every run.
func (c *cells) run(t *testing.T, change func(*scenarios.Scenario, *sim.Options)) (*result.Result, error) {
	s, err := c.load(t)
	if err != nil {
		return nil, err
	}
	options := c.Options
	change(s, &options)
	r, err := sim.Run(t.Context(), s, options)
	if err == nil {
		checkRight(t, r)
	}
	return r, err
}

// checkRight fails unless every player has been audited, and all that they saw was right.
func checkRight(t *testing.T, r *result.Result) {
	t.Helper()
	v := &r.Variants[0]
	if r.Partial || r.Traffic.Entries == 0 || v.Audit.PlayersChecked != r.Traffic.Players ||
		v.Audit.PlayersWrong > 0 || v.AllAnswers().WrongAnswers > 0 {
		t.Errorf("of %+v\nthe audit is %+v\nand the timed answers %+v", r.Traffic, v.Audit, v.AllAnswers())
	}
}

package plan_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"grind/reports/plan"
	"grind/reports/result"
	"grind/scenarios"
	"grind/sim"
	"grind/units"
)

// ledgerRun has the rows that a ledger really reads when players come and go, as if it had run on a server.
func ledgerRun(t *testing.T, joining, leaving units.Share) *result.Result {
	s, err := scenarios.Load("xp-rollups", scenarios.Overrides{
		Store: "memory", Designs: []string{"ledger"}, Players: new(units.Count(2000)),
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Traffic.PerWeek = 10
	s.Traffic.Joining = joining
	s.Traffic.Leaving = leaving
	r, err := sim.Run(t.Context(), s, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	v, timed := &r.Variants[0], run("mongo").Variants[0]
	v.Store = timed.Store
	v.Database = timed.Database
	v.Read.Service = timed.Read.Service
	v.Write.Service = timed.Write.Service
	return r
}

func TestAPlansPlayersAreAsBusyAsThoseWhoWerePlaying(t *testing.T) {
	for _, turnover := range [][2]units.Share{{0, 0}, {0.9, 0.7}, {0, 1}, {1, 0}} {
		p, err := plan.New(ledgerRun(t, turnover[0], turnover[1]), inputs())
		if err != nil {
			t.Fatal(err)
		}
		if p.Inputs.Entries != 10 || p.Sources.Entries != "the scenario's traffic.per_week" ||
			strings.HasPrefix(p.Sources.Reads, "--") {
			t.Errorf("%v: %g entries, from %+v", turnover, p.Inputs.Entries, p.Sources)
		}
		if rows := p.Designs[0].Months[11].RowsPerRead; math.Abs(rows/522-1) > 0.12 {
			t.Errorf("%v: after a year of 10 entries a week, a ledger has %g rows", turnover, rows)
		}
	}
}

func TestActivityNamesItsSource(t *testing.T) {
	r, in := run("mongo"), inputs()
	r.Scenario = []byte(`{"events": "grants.csv", "measure": {"reads_per_write": 3}}`)
	r.Traffic.PlayerWeeks = 2500
	for entries, want := range map[float64]string{
		0: "400 from the event file, from each player's first week to their last", 7: "7 from --entries",
	} {
		in.Entries = entries
		p, err := plan.New(r, in)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%.4g from %s", p.Inputs.Entries, p.Sources.Entries); got != want {
			t.Error(got)
		}
	}
}

func TestCPUGrowsWithWhatTheStoreExamines(t *testing.T) {
	growth := func(examine func(a *result.Age)) float64 {
		r := run("cassandra")
		v := &r.Variants[0]
		v.Audit.OwnAudit = &result.OwnAudit{}
		for i := range v.Ages {
			v.Ages[i].Read.RowsPerRead, v.Ages[i].Examined = new(2.0), &result.Examined{}
			examine(&v.Ages[i])
		}
		v.Age = v.Ages[1]
		young, _ := plan.At(r, inputs(), "ledger", 10)
		old, _ := plan.At(r, inputs(), "ledger", 100)
		return old.Cores.Mid / young.Cores.Mid
	}
	for name, c := range map[string]struct {
		examine func(a *result.Age)
		grows   bool
	}{
		"reads":           {func(a *result.Age) { a.Read.ServerRowsPerRead = new(100 * a.Weeks) }, true},
		"writes":          {func(a *result.Age) { a.Examined.PerWrite = new(100 * a.Weeks) }, true},
		"the job":         {func(a *result.Age) { a.Examined.PerJobVisit = new(1000 * a.Weeks) }, true},
		"a sample's luck": {func(a *result.Age) { a.Read.ServerRowsPerRead = new(100 + 2*a.Weeks) }, false},
	} {
		if got := growth(c.examine); c.grows && got < 2 || !c.grows && got != 1 {
			t.Errorf("%s: ten times the age takes %g times the cores", name, got)
		}
	}
}

func TestARefusalGivesAdviceThatHelps(t *testing.T) {
	for want, spoil := range map[string]func(v *result.Variant){
		"a scenario that has no faults": func(v *result.Variant) {
			v.UnderFaults = &result.UnderFaults{}
			v.Ages = v.Ages[1:]
		},
		"a key or an index": func(v *result.Variant) { v.Check = &result.Check{FullScans: 1} },
	} {
		r := run("mongo")
		spoil(&r.Variants[0])
		if _, err := plan.New(r, inputs()); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "--weeks") {
			t.Errorf("%s: %v", want, err)
		}
	}
}

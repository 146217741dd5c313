package xpsim_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/embedded"
	"grind/service/store/storetest"
	"grind/service/xp"
	"grind/sim/load"
	"grind/sim/oracle"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/sim/workload/xpsim"
	"grind/units"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ignoreProgress(int64) {}

// harsh is all eight designs under everything that can go wrong.
func harsh(t *testing.T, players units.Count, designs ...string) *config.Scenario {
	s, err := scenarios.Load("xp-designs", scenarios.Overrides{
		Players: &players, Weeks: new(units.Count(4)), Designs: designs,
	})
	must(t, err)
	s.Measure.Ages = []units.Count{1, 2} // so the last load has more than one slice
	s.Traffic.Joining, s.Traffic.Leaving = 0.2, 0.2
	s.Traffic.Delivery.Late = 0.2
	s.Traffic.Delivery.Duplicates = 0.05
	s.Traffic.Delivery.Outages = []traffic.Outage{
		{At: 6*units.Day + 12*units.Hour, Lasts: 13 * units.Hour, Players: 0.5},
	}
	return s
}

// newWorkload puts every variant on one embedded store, through a wrapper if one is given.
func newWorkload(
	t *testing.T, s *config.Scenario, wrappers ...func(*xpsim.Workload, xp.Database) xp.Database,
) (*xpsim.Workload, *embedded.Group) {
	must(t, scenarios.Resolve(s))
	w, err := xpsim.New(s, traffic.NewGenerator(s.Traffic, s.Seed))
	must(t, err)
	var variants []store.Variant
	for i := range w.Variants() {
		variants = append(variants, w.StoreSpec(i))
	}
	group, err := embedded.CreateGroup(t.TempDir(), variants)
	must(t, err)
	t.Cleanup(func() { must(t, group.Close()) })
	var backend xp.Database = group
	for _, wrap := range wrappers {
		backend = wrap(w, backend)
	}
	w.Attach(workload.Backend{Database: backend, Stored: everyVariant(w)})
	return w, group
}

func everyVariant(w *xpsim.Workload) (stored []int) {
	for i := range w.Variants() {
		stored = append(stored, i)
	}
	return stored
}

// playOnStore goes through every age as the run loop does. It sends only the first half of each round, as a
// generator that fell behind would, and returns how many writes were sent, and how many were made afterwards.
func playOnStore(t *testing.T, w *xpsim.Workload) (r *result.Result, sent, untimed int64) {
	must(t, w.Simulate(t.Context(), ignoreProgress))
	for age := range w.Ages() {
		must(t, w.Backfill(t.Context(), age, 200, progress.Unshown))
		for range 2 {
			round, err := w.NextRound(t.Context(), 100, 25)
			must(t, err)
			for stored := range w.Variants() {
				turn := round(stored)
				for op := range turn.Len() / 2 {
					kind, _ := turn.Describe(op)
					sent += int64(kind)
					_ = turn.Do(t.Context(), op)
				}
				late, err := turn.Finish(t.Context())
				must(t, err)
				untimed += late
			}
		}
	}
	must(t, w.Drain(t.Context()))
	must(t, w.Audit(t.Context(), ignoreProgress))
	r = &result.Result{Variants: make([]result.Variant, w.Variants())}
	for i := range r.Variants {
		r.Variants[i].Ages = make([]result.Age, len(w.AgeEnds))
	}
	must(t, w.Report(t.Context(), r))
	return r, sent, untimed
}

func TestBackfillLeavesTheSameRowsAsAOneByOneReplay(t *testing.T) {
	t.Parallel()
	s := harsh(t, 300) // more than one batch, and more players than a window holds
	s.Variants = append(s.Variants, config.Variant{
		Name: "six-hourly", Design: "rollup-safe", Period: new(6 * units.Hour),
	})
	s.XP.CurveChange = &config.CurveChange{
		At: 13*units.Day + 12*units.Hour, Curve: []int64{2, 5, 40}, Compensate: true,
	}
	w, bulk := newWorkload(t, s)
	r, sent, untimed := playOnStore(t, w)
	if sent == 0 || untimed == 0 {
		t.Fatalf("the windows made %d timed and %d untimed writes", sent, untimed)
	}

	_, oneByOne := newWorkload(t, s)
	for player := range w.Players() {
		name := w.Traffic().Name(player)
		for i, v := range s.Variants {
			_, err := w.PlayOneByOne(t.Context(), i, player, oneByOne.Account(i, name, nil))
			must(t, err)
			if diff := storetest.Diff(storetest.Dump(t, oneByOne.Account(i, name, nil)),
				storetest.Dump(t, bulk.Account(i, name, nil))); diff != "" {
				t.Fatalf("%s, %s (-one by one +backfill):\n%s", v.Name, name, diff)
			}
		}
	}

	var rows int64
	for player := range w.Players() {
		rows += int64(len(storetest.Dump(t, bulk.Account(0, w.Traffic().Name(player), nil)).Grants))
	}
	if r.Variants[0].Loaded.Entries != rows || r.Traffic.Entries != rows || len(r.Notes) > 0 {
		t.Errorf("the ledger has %d rows, but %d were reported loaded and %d played; notes: %q", rows,
			r.Variants[0].Loaded.Entries, r.Traffic.Entries, r.Notes)
	}
}

// midnightRollup is the contract's wording of `rollup`, with a job for every player at every period and no work list.
func midnightRollup(history []traffic.Delivery, period, grace units.Duration) oracle.XP {
	stored := map[traffic.Event]bool{}
	rolled := oracle.XP{}
	cut := units.Beginning
	job := traffic.Start
	for _, d := range history {
		for ; job <= d.At; job = job.Add(period) {
			found := false
			for event := range stored {
				if cut <= event.Time && event.Time < job.Add(-grace) {
					rolled[event.Mini] += event.Amount
					found = true
				}
			}
			if found {
				cut = job.Add(-grace)
			}
		}
		stored[d.Event] = true
	}
	for event := range stored {
		if event.Time >= cut {
			rolled[event.Mini] += event.Amount
		}
	}
	return rolled
}

func TestTheWorkListLosesWhatAJobForEveryoneWouldLose(t *testing.T) {
	t.Parallel()
	s := harsh(t, 60, "rollup", "rollup-grace")
	s.Variants = append(s.Variants,
		config.Variant{
			Name: "often", Design: "rollup-grace", Period: new(4 * units.Hour), Grace: new(9 * units.Hour),
		},
		config.Variant{Name: "weekly", Design: "rollup", Period: new(units.Week)})
	w, _ := newWorkload(t, s)
	for i, v := range s.Variants {
		_, settings := v.XPDesign(xp.NewCurve(s.XP.Curve))
		wrong := 0
		for player := range w.Players() {
			history, err := w.Traffic().History(player, units.Forever, nil)
			must(t, err)
			answer, err := w.PlayOneByOne(t.Context(), i, player, nil)
			must(t, err)
			if diff := midnightRollup(history, settings.Period,
				settings.Grace).Judge(xpsim.Pairs(answer)); diff != nil {
				t.Fatalf("%s, player %d: %v", v.Name, player, diff)
			}
			wrong += len(oracle.Truth(history).Judge(xpsim.Pairs(answer)))
		}
		if wrong == 0 {
			t.Errorf("%s lost nothing, so nothing was compared", v.Name)
		}
	}
}

// forgetful is a real store whose bulk load drops one player's ledger.
type forgetful struct {
	xp.Database
	player string
}

type forgetfulBatch struct {
	xp.Batch
	player string
}

func (f forgetful) NewBatch(ctx context.Context) xp.Batch {
	return forgetfulBatch{f.Database.NewBatch(ctx), f.player}
}

func (f forgetfulBatch) Add(variant, slice int, player string, changes xp.Changes) error {
	if player == f.player {
		return nil
	}
	return f.Batch.Add(variant, slice, player, changes)
}

func TestTheAuditReadsTheRealStore(t *testing.T) {
	w, _ := newWorkload(t, harsh(t, 20, "ledger"), func(w *xpsim.Workload, b xp.Database) xp.Database {
		return forgetful{b, w.Traffic().Name(7)}
	})
	r, _, _ := playOnStore(t, w)
	audit := r.Variants[0].Audit
	if audit.PlayersWrong != 1 || audit.Examples[0].Player != w.Traffic().Name(7) ||
		audit.Examples[0].Cause != result.StoreFault || len(r.Notes) != 1 {
		t.Errorf("got %+v with notes %q", audit, r.Notes)
	}
}

// unreliable is a real store that refuses every third request.
type unreliable struct {
	xp.Database
	requests *atomic.Int64
	healed   func() bool
}

func (u unreliable) Account(variant int, player string, clock xp.Clock) xp.Account {
	return xp.Gated{Account: u.Database.Account(variant, player, clock), Before: func(xp.Request) error {
		if !u.healed() && u.requests.Add(1)%3 == 0 {
			return errors.New("unavailable")
		}
		return nil
	}}
}

func TestAFailedWriteIsDeliveredAgainAndCounted(t *testing.T) {
	s := harsh(t, 40, "ledger")
	w, _ := newWorkload(t, s)
	_, _, unsent := playOnStore(t, w)

	w, _ = newWorkload(t, s, func(w *xpsim.Workload, b xp.Database) xp.Database {
		return unreliable{
			b, new(atomic.Int64), w.IsDrained,
		}
	})
	r, _, untimed := playOnStore(t, w)
	if v := r.Variants[0]; untimed <= unsent || v.Audit.PlayersWrong != 0 || v.Loaded.Entries != r.Traffic.Entries {
		t.Errorf("%d untimed writes against %d without faults; %+v; %+v", untimed, unsent, v.Audit, v.Loaded)
	}
}

// impatient is a real store that gives up on every request.
type impatient struct{ xp.Database }

var errGaveUp = errors.New("the coordinator gave up")

func (impatient) IsTimeout(err error) bool { return errors.Is(err, errGaveUp) }

func (impatient) Account(int, string, xp.Clock) xp.Account {
	return xp.Gated{Before: func(xp.Request) error { return errGaveUp }}
}

func TestATimeoutThatTheStoreReportsStaysInTheLatency(t *testing.T) {
	w, _ := newWorkload(t, harsh(t, 20, "ledger"),
		func(_ *xpsim.Workload, b xp.Database) xp.Database { return impatient{b} })
	must(t, w.Backfill(t.Context(), 0, 20, progress.Unshown))
	clock, err := load.NewWallClock()
	must(t, err)
	defer clock.Close()
	tally := load.NewTally()
	load.Run(t.Context(), clock, load.Config{Rate: 1e5, Workers: 2, Timeout: time.Hour, Patience: time.Hour},
		w.WarmUp(10)(0), tally)
	if reads := tally.Kinds[load.Read]; reads.Timeouts != 10 || reads.Latency.TotalCount() != 10 ||
		reads.Failures.TotalCount() != 0 {
		t.Errorf("%d timeouts, and %d reads in the latency", reads.Timeouts, reads.Latency.TotalCount())
	}
}

func TestTimedReadsAreSpreadOverTheRollupPeriod(t *testing.T) {
	w, _ := newWorkload(t, harsh(t, 600, "rollup"))
	must(t, w.Backfill(t.Context(), 0, 10_000, progress.Unshown))
	quarters := make([]int, 4)
	for _, heldAt := range w.WindowTimes() {
		quarters[heldAt.Sub(w.AgeEnds[0].Add(-units.Day))/(6*units.Hour)]++
	}
	if slices.Min(quarters) < len(w.WindowTimes())/5 {
		t.Errorf("readers by quarter of the day: %v", quarters)
	}
}

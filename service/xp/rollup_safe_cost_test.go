package xp_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"

	"grind/service/meter"
	"grind/service/store/memory"
	"grind/service/xp"
	"grind/units"
)

// This file holds rollup-safe to three limits, for every player and at every moment. A total cost is the rows of a read
// times the reads per write, plus the rows of the write and the job. So the first two limits keep it within twice the
// ledger's plus 10 rows, for any reads per write and any mix of players, once the average account holds 32 grants.
const (
	mostWriteAndJobRowsPerDelivery = 20
	mostStoredRowsPerDelivery      = 6
)

func mostRowsPerRead(grants int) int { return grants + max(grants/2, 8) }

type delivery struct {
	xp.Grant
	at units.Time
}

const historyStart = units.Time(20_000 * units.Day)

// historyMaker draws one player's deliveries.
type historyMaker struct {
	*rand.Rand
	gap        units.Duration // between grants, on average
	deliveries []delivery
}

// logUniform draws as many short durations as long ones.
func (m *historyMaker) logUniform(shortest, longest units.Duration) units.Duration {
	return units.Duration(float64(shortest) * math.Pow(float64(longest)/float64(shortest), m.Float64()))
}

func (m *historyMaker) end() units.Time {
	if len(m.deliveries) == 0 {
		return historyStart
	}
	return m.deliveries[len(m.deliveries)-1].at
}

// add makes so many new grants. claimedTime gives each its time from its arrival.
func (m *historyMaker) add(count int, claimedTime func(arrival units.Time) units.Time) {
	for range count {
		arrival := m.end().Add(units.Duration(m.Int64N(2*int64(m.gap)) + 1))
		var id uuid.UUID
		binary.BigEndian.PutUint64(id[:], m.Uint64())
		grant := xp.Grant{
			ID: id, Mini: string(rune('a' + m.IntN(3))), Amount: 1 + m.Int64N(1000), Time: claimedTime(arrival),
		}
		m.deliveries = append(m.deliveries, delivery{grant, arrival})
	}
}

// repeat delivers again, so far apart, the earlier deliveries that pick chooses.
func (m *historyMaker) repeat(count int, gap units.Duration, pick func(i, earlier int) int) {
	earlier := len(m.deliveries)
	for i := 0; i < count && earlier > 0; i++ {
		m.deliveries = append(m.deliveries, delivery{m.deliveries[pick(i, earlier)].Grant, m.end().Add(gap)})
	}
}

func onTime(arrival units.Time) units.Time { return arrival }

// latenessShapes each add about count deliveries to a history.
var latenessShapes = []struct {
	name string
	add  func(m *historyMaker, count int)
}{
	{"on time", func(m *historyMaker, count int) { m.add(count, onTime) }},
	{"a stuck clock", func(m *historyMaker, count int) {
		stuckAt := []units.Time{0, historyStart, m.end()}[m.IntN(3)]
		m.add(count, func(units.Time) units.Time { return stuckAt })
	}},
	{"a second device with a stuck clock", func(m *historyMaker, count int) {
		oneIn := 2 + m.IntN(30)
		m.add(count, func(arrival units.Time) units.Time {
			if m.IntN(oneIn) == 0 {
				return historyStart
			}
			return arrival
		})
	}},
	{"a slow clock", func(m *historyMaker, count int) {
		start, speed := m.end(), m.Float64()
		m.add(count, func(arrival units.Time) units.Time { return start + units.Time(speed*float64(arrival-start)) })
	}},
	{"a clock that runs backwards", func(m *historyMaker, count int) {
		start := m.end()
		m.add(count, func(arrival units.Time) units.Time { return start - (arrival - start) })
	}},
	{"all late by the same", func(m *historyMaker, count int) {
		delay := m.logUniform(units.Minute, 52*units.Week)
		m.add(count, func(arrival units.Time) units.Time { return arrival.Add(-delay) })
	}},
	{"a heavy tail", func(m *historyMaker, count int) {
		share := m.Float64()
		m.add(count, func(arrival units.Time) units.Time {
			if m.Float64() < share {
				return arrival.Add(-m.logUniform(units.Second, 520*units.Week))
			}
			return arrival
		})
	}},
	{"any time in the account's life", func(m *historyMaker, count int) {
		m.add(count, func(arrival units.Time) units.Time {
			return historyStart + units.Time(m.Int64N(int64(arrival-historyStart)))
		})
	}},
	{"clocks in the future", func(m *historyMaker, count int) {
		m.add(count, func(arrival units.Time) units.Time {
			return arrival.Add(m.logUniform(units.Second, 520*units.Week))
		})
	}},
	{"an outage that ends in a burst", func(m *historyMaker, count int) {
		m.add(count, onTime)
		for i := range count {
			m.deliveries[len(m.deliveries)-1-i].at = m.end()
		}
	}},
	{"one grant again and again", func(m *historyMaker, count int) {
		m.repeat(count, m.logUniform(units.Second, units.Week), func(int, int) int { return 0 })
	}},
	{"duplicates of any grant", func(m *historyMaker, count int) {
		m.repeat(count, m.gap, func(_, earlier int) int { return m.IntN(earlier) })
	}},
	{"duplicates of ever older grants", func(m *historyMaker, count int) {
		m.repeat(count, m.gap, func(i, earlier int) int { return max(earlier-1-i, 0) })
	}},
	{"the whole history replayed at once", func(m *historyMaker, _ int) {
		m.repeat(len(m.deliveries), 1, func(i, _ int) int { return i })
	}},
}

// drawHistory joins one to three shapes, at any pace from a grant a minute to one a month.
func drawHistory(random *rand.Rand) (deliveries []delivery, description string) {
	m := &historyMaker{Rand: random}
	m.gap = m.logUniform(units.Minute, 4*units.Week)
	m.add(1, onTime)
	for range 1 + m.IntN(3) {
		shape := latenessShapes[m.IntN(len(latenessShapes))]
		count := int(m.logUniform(1, 400))
		shape.add(m, count)
		description += fmt.Sprintf("%s (%d), ", shape.name, count)
	}
	return m.deliveries, description + "a grant every " + m.gap.String()
}

func drawSettings(random *rand.Rand) xp.Settings {
	periods := []units.Duration{units.Minute, units.Hour, units.Day, units.Day, units.Week}
	graces := []units.Duration{11 * units.Second, units.Hour, units.Hour, units.Day, 3 * units.Day}
	return xp.Settings{
		Period: periods[random.IntN(len(periods))], Grace: graces[random.IntN(len(graces))], Skew: 10 * units.Second,
	}
}

// costRun plays one player's history with the job, and reads after every step.
type costRun struct {
	t       *testing.T
	design  xp.Design
	account memory.Account
	jobsDue []units.Time

	truth            xp.Tally
	seen             map[uuid.UUID]bool
	deliveries       int
	writeAndJob      meter.Usage
	rowsOfLatestRead int
	storedBefore     int // rows that the design did not write itself
}

func newCostRun(t *testing.T, design xp.Design) *costRun {
	return &costRun{t: t, design: design, seen: map[uuid.UUID]bool{}}
}

func (r *costRun) play(deliveries []delivery) error {
	for _, d := range deliveries {
		if err := cmp.Or(r.runJobsUntil(d.at), r.write(d), r.check()); err != nil {
			return err
		}
	}
	return nil
}

func (r *costRun) write(d delivery) error {
	if !r.seen[d.ID] {
		r.seen[d.ID] = true
		r.truth.Add(d.Mini, d.Amount)
	}
	r.deliveries++
	due := r.design.(xp.Roller).RollDue(d.Grant, d.at)
	if i, listed := slices.BinarySearch(r.jobsDue, due); !listed {
		r.jobsDue = slices.Insert(r.jobsDue, i, due)
	}
	metered := &xp.Meter{Account: &r.account, Usage: &r.writeAndJob}
	return r.design.Write(r.t.Context(), metered, d.Grant, func() units.Time { return d.at })
}

func (r *costRun) runJobsUntil(now units.Time) error {
	metered := &xp.Meter{Account: &r.account, Usage: &r.writeAndJob}
	roller := r.design.(xp.Roller)
	for ; len(r.jobsDue) > 0 && r.jobsDue[0] <= now; r.jobsDue = r.jobsDue[1:] {
		r.writeAndJob.RowsWritten++ // the entry on the work list
		r.writeAndJob.RowsRead++
		if err := cmp.Or(roller.Roll(r.t.Context(), metered, r.jobsDue[0]), r.check()); err != nil {
			return err
		}
	}
	return nil
}

func (r *costRun) check() error {
	var read meter.Usage
	totals, err := r.design.Read(r.t.Context(), &xp.Meter{Account: &r.account, Usage: &read})
	r.rowsOfLatestRead = int(read.RowsRead)
	spent := int(r.writeAndJob.RowsRead + r.writeAndJob.RowsWritten)
	stored, _ := r.account.Rows()
	switch {
	case err != nil:
		return err
	case !slices.Equal(totals, r.truth.Totals()):
		return fmt.Errorf("a read gave %v, want %v", totals, r.truth.Totals())
	case r.rowsOfLatestRead > mostRowsPerRead(len(r.seen)):
		return fmt.Errorf("a read of %d grants took %d rows", len(r.seen), r.rowsOfLatestRead)
	case spent > mostWriteAndJobRowsPerDelivery*r.deliveries:
		return fmt.Errorf("the writes and the job took %d rows for %d deliveries", spent, r.deliveries)
	case stored-r.storedBefore > mostStoredRowsPerDelivery*r.deliveries:
		return fmt.Errorf("%d rows are stored for %d deliveries", stored, r.deliveries)
	}
	return nil
}

func rollupSafe(t *testing.T, settings xp.Settings) xp.Design {
	kind, err := xp.FindKind("rollup-safe")
	if err != nil {
		t.Fatal(err)
	}
	return kind.New(settings)
}

const latenessSeeds = 500

// firstBreach plays the seeded histories, and returns the first wrong answer or broken limit.
func firstBreach(t *testing.T, newDesign func(xp.Settings) xp.Design) error {
	for seed := range uint64(latenessSeeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		settings := drawSettings(random)
		deliveries, description := drawHistory(random)
		run := newCostRun(t, newDesign(settings))
		if err := cmp.Or(run.play(deliveries), run.runJobsUntil(units.Forever)); err != nil {
			return fmt.Errorf("seed %d, period %s, grace %s, %s: %w", seed, settings.Period, settings.Grace,
				description, err)
		}
	}
	return nil
}

func TestRollupSafeKeepsItsLimitsUnderAnyLateness(t *testing.T) {
	t.Parallel()
	if err := firstBreach(t, func(s xp.Settings) xp.Design { return rollupSafe(t, s) }); err != nil {
		t.Error(err)
	}
}

func TestRollupSafeNeedsEachPartOfItsBudget(t *testing.T) {
	t.Parallel()
	for name, newDesign := range map[string]func(xp.Settings) xp.Design{
		"walks of any length":    func(s xp.Settings) xp.Design { return xp.NewRollupSafeWithBudget(s, 1e9, 0.5, 10) },
		"a job that never rests": func(s xp.Settings) xp.Design { return xp.NewRollupSafeWithBudget(s, 8, 0.5, 1e6) },
	} {
		if err := firstBreach(t, newDesign); err == nil {
			t.Errorf("%s broke no limit", name)
		}
	}
}

// The limits alone would be met by always reading the whole ledger.
func TestRollupSafeReadsBecomeCheapAgain(t *testing.T) {
	t.Parallel()
	for _, shape := range latenessShapes {
		if shape.name == "clocks in the future" { // no rollup holds a grant before its time has come
			continue
		}
		m := &historyMaker{Rand: rand.New(rand.NewPCG(1, 2)), gap: 2 * units.Hour}
		m.add(300, onTime)
		shape.add(m, 300)
		m.add(600, onTime)
		run := newCostRun(t, rollupSafe(t, xp.Settings{Period: units.Day, Grace: units.Hour, Skew: 10 * units.Second}))
		if err := cmp.Or(run.play(m.deliveries), run.runJobsUntil(units.Forever)); err != nil ||
			run.rowsOfLatestRead != 1 {
			t.Errorf("after %s, a read takes %d rows, want 1; error: %v", shape.name, run.rowsOfLatestRead, err)
		}
	}
}

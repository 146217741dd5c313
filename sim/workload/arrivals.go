package workload

import (
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"grind/reports/result"
	"grind/sim/traffic"
	"grind/sim/wire"
	"grind/units"
)

// Arrivals counts deliveries, and how late each event's first one was.
type Arrivals struct {
	players, entries, deliveries int64
	playerWeeks                  int64
	latest                       units.Duration
	lateness                     *hdrhistogram.Histogram // of the delayed ones, in milliseconds
	// laterThan counts exactly at the bucket edges and at each variant's grace.
	laterThan map[units.Duration]*int64
}

func bucketEdges() []units.Duration {
	return []units.Duration{
		0, 10 * units.Second, units.Minute, 10 * units.Minute, units.Hour, 6 * units.Hour, units.Day, 3 * units.Day,
	}
}

// longestBrief is the longest delay that is not late.
const longestBrief = result.LateFrom - units.Millisecond

// NewArrivals also counts the events that are later than each of some graces.
func NewArrivals(graces ...units.Duration) *Arrivals {
	a := &Arrivals{lateness: hdrhistogram.New(1, int64(250*365*units.Day), 3), laterThan: map[units.Duration]*int64{}}
	for _, edge := range slices.Concat(bucketEdges(), graces, []units.Duration{longestBrief}) {
		a.laterThan[edge] = new(int64)
	}
	return a
}

// Add takes one player's whole history.
func (a *Arrivals) Add(history []traffic.Delivery) {
	a.players++
	a.deliveries += int64(len(history))
	first, last := units.Forever, units.Beginning
	for i := range history {
		d := &history[i]
		first, last = min(first, d.Time), max(last, d.Time)
		if d.Repeat {
			continue
		}
		a.entries++
		if delay := d.At.Sub(d.Time); delay > 0 {
			a.addLate(delay)
		}
	}
	if len(history) > 0 {
		a.playerWeeks += int64(last.Sub(first)/units.Week) + 1
	}
}

func (a *Arrivals) addLate(delay units.Duration) {
	a.latest = max(a.latest, delay)
	_ = a.lateness.RecordValue(int64(delay)) // its range covers every year that a file may name
	for edge, count := range a.laterThan {
		if delay > edge {
			*count++
		}
	}
}

// LaterThan takes one of the graces.
func (a *Arrivals) LaterThan(grace units.Duration) int64 { return *a.laterThan[grace] }

// Merge adds other players'.
func (a *Arrivals) Merge(other *Arrivals) {
	a.players += other.players
	a.playerWeeks += other.playerWeeks
	a.entries += other.entries
	a.deliveries += other.deliveries
	a.latest = max(a.latest, other.latest)
	a.lateness.Merge(other.lateness)
	for edge, count := range a.laterThan {
		*count += *other.laterThan[edge]
	}
}

// Summary is what was played, in so many weeks.
func (a *Arrivals) Summary(weeks float64) result.Traffic {
	delayed := a.lateness.TotalCount()
	late := *a.laterThan[longestBrief]
	all := a.lateness.Clone()
	_ = all.RecordValues(0, a.entries-delayed)
	at := func(percentile float64) units.Duration {
		return min(units.Duration(all.ValueAtPercentile(percentile)), a.latest)
	}
	lateness := result.Lateness{
		P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), P9999: at(99.99), Max: a.latest, Brief: delayed - late,
	}
	for i, edge := range bucketEdges() {
		lateness.Buckets = append(lateness.Buckets, result.LatenessBucket{Over: edge, Events: *a.laterThan[edge]})
		if i > 0 {
			lateness.Buckets[i-1].Events -= *a.laterThan[edge]
		}
	}
	lateness.Buckets[0].Events -= lateness.Brief
	return result.Traffic{
		Players: a.players, Weeks: weeks, PlayerWeeks: a.playerWeeks, Entries: a.entries, Deliveries: a.deliveries,
		Late: late, Lateness: lateness,
	}
}

// sentArrivals is Arrivals on their way to another process.
type sentArrivals struct {
	Players, Entries, Deliveries int64
	PlayerWeeks                  int64
	Latest                       units.Duration
	Lateness                     *hdrhistogram.Snapshot
	LaterThan                    map[units.Duration]*int64
}

// MarshalBinary is for workers.
func (a *Arrivals) MarshalBinary() ([]byte, error) {
	return wire.Encode(sentArrivals{
		a.players, a.entries, a.deliveries, a.playerWeeks, a.latest, a.lateness.Export(), a.laterThan,
	})
}

// UnmarshalBinary reads what the same version of grind has written.
func (a *Arrivals) UnmarshalBinary(text []byte) error {
	var sent sentArrivals
	if err := wire.Decode(text, &sent); err != nil {
		return err
	}
	*a = Arrivals{
		sent.Players, sent.Entries, sent.Deliveries, sent.PlayerWeeks, sent.Latest, hdrhistogram.Import(sent.Lateness),
		sent.LaterThan,
	}
	return nil
}

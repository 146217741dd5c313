// Package workload holds what the domains' workloads have in common: the ages of a run, its stores, its timed rounds,
// and ways to share work out. Each subpackage joins one domain's traffic, designs and oracle.
package workload

import (
	"slices"

	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store"
	"grind/service/store/memcached"
	"grind/service/store/web"
	"grind/sim/traffic"
	"grind/units"
)

// Backend is a real store, or else a service, with the variants that run on it.
type Backend struct {
	Database store.Database
	Service  *api.Client
	Web      *web.Host        // a service of the user's own
	Cache    *memcached.Cache // if any of the variants has one
	// Stored is the variants' numbers among all that are not on the memory store.
	// The database numbers them in this order.
	Stored []int
	DatacenterSessions
}

// DatacenterSessions is the other ways into a Database that has two datacenters. With one, all are nil.
type DatacenterSessions struct{ Remote, ForJobs, ForAudit store.Database }

// IsTimeout reports whether a request failed because the store or its client stopped waiting.
func (p Backend) IsTimeout(err error) bool {
	if p.Database == nil {
		return web.IsTimeout(err)
	}
	return p.Database.IsTimeout(err) || p.Cache != nil && memcached.IsTimeout(err)
}

// Rows counts a variant's rows: all of them, and the most that one partition has.
type Rows struct{ All, LargestPartition int64 }

// Add takes in another part of the rows.
func (r *Rows) Add(all, largest int64) {
	r.All += all
	r.LargestPartition = max(r.LargestPartition, largest)
}

// Timeline is the span of the traffic, and the moments at which it is measured.
type Timeline struct {
	Start, End units.Time
	AgeEnds    []units.Time // when each measured age is reached; the last is End
}

// NewTimeline leaves out the ages that the traffic does not reach.
func NewTimeline(s *config.Scenario, source traffic.Source) (t Timeline) {
	t.Start, t.End = source.Span()
	for _, weeks := range slices.Compact(slices.Sorted(slices.Values(s.Measure.Ages))) {
		if float64(weeks) < t.WeeksAt(t.End) {
			t.AgeEnds = append(t.AgeEnds, t.Start.Add(units.Duration(weeks)*units.Week))
		}
	}
	t.AgeEnds = append(t.AgeEnds, t.End)
	return t
}

// Ages returns each age to be measured, in weeks.
func (t Timeline) Ages() (weeks []float64) {
	for _, at := range t.AgeEnds {
		weeks = append(weeks, t.WeeksAt(at))
	}
	return weeks
}

// WeeksAt is the age of the traffic at a moment.
func (t Timeline) WeeksAt(at units.Time) float64 {
	return float64(at.Sub(t.Start)) / float64(units.Week)
}

// maxSlices widens the slices of very long histories, which would otherwise need too many files.
const maxSlices = 104

// SliceEnds cuts a stretch of time into weeks. The last is to.
func (t Timeline) SliceEnds(from, to units.Time) (ends []units.Time) {
	width := (1 + (t.End.Sub(t.Start)-1)/(maxSlices*units.Week)) * units.Week
	for at := from.Add(width); at < to; at = at.Add(width) {
		ends = append(ends, at)
	}
	return append(ends, to)
}

// Distinct counts the events that some deliveries bring for the first time.
func Distinct(deliveries []traffic.Delivery) (entries int64) {
	for i := range deliveries {
		if !deliveries[i].Repeat {
			entries++
		}
	}
	return entries
}

package workload

import (
	"slices"

	"github.com/zeebo/xxh3"

	"grind/sim/traffic"
	"grind/units"
)

// Lags spreads the players evenly over a stretch of time. A rollup is cheapest just after its job and dearest just
// before, so each player is read at a point of their own. In the zero value nobody lags.
type Lags struct {
	source traffic.Source
	cycle  units.Duration
}

// LagsBefore spreads them over the longest of some periods, or a day, but not over what has been loaded.
func (f *Feed) LagsBefore(at units.Time, periods ...units.Duration) Lags {
	return Lags{
		f.Source, min(slices.Max(append([]units.Duration{units.Day}, periods...)), at.Sub(max(f.Start, f.loadedTo))),
	}
}

// Of goes by the player's name, which is the same on every worker.
func (l Lags) Of(player int) units.Duration {
	if l.cycle == 0 {
		return 0
	}
	return units.Duration(float64(uint32(xxh3.HashString(l.source.Name(player)))) / (1 << 32) * float64(l.cycle))
}

// HeldAt is where a Load until some time must leave each player. Only jobs are a reason to hold any back.
func (f *Feed) HeldAt(until units.Time) func(player int) units.Time {
	var lags Lags
	if len(f.Periods) > 0 {
		lags = f.LagsBefore(until, f.Periods...)
	}
	return func(player int) units.Time { return until.Add(-lags.Of(player)) }
}

// nextJob is the first start of a period from some time on, or Forever.
func (f *Feed) nextJob(from units.Time) units.Time {
	next := units.Forever
	for _, period := range f.Periods {
		next = min(next, (from - 1).Next(period))
	}
	return next
}

// IsTiming reports whether a window is open. None is under faults, or in an export.
func (f *Feed) IsTiming() bool { return f.window != nil }

// WindowStart is the first moment at which a player may be timed in the open window.
func (f *Feed) WindowStart(player int) units.Time { return f.window.heldAt(player) }

// Now is the last moment at which a player may be timed in the open window.
func (f *Feed) Now(player int) units.Time {
	start := f.window.heldAt(player)
	return min(start.Add(f.window.end.Sub(f.window.from)), f.nextJob(start)) - 1
}

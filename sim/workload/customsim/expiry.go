package customsim

import (
	"context"
	"fmt"
	"slices"

	"grind/reports/result"
	"grind/service/custom"
	"grind/service/store/drivers"
	"grind/units"
)

// dependsOnTime reports whether the passing of time alone changes what the variant answers.
func (v *variant) dependsOnTime() bool { return len(v.lifetimes) > 0 || v.design.Expect.Within > 0 }

// noteTimedWrite moves the variant's clock in the open window on to a delivery.
func (w *Workload) noteTimedWrite(v *variant, player int, at units.Time) {
	if player < 0 || !v.dependsOnTime() { // a guest is not in the window
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.timedFor = max(v.timedFor, at.Sub(w.heldAt(player)))
}

// timedReadAt is the end of the player's window. Where rows expire it is only as far as the timed writes have come,
// since a read from the end would miss both the rows that expire before then and those still to be written.
func (w *Workload) timedReadAt(v *variant, player int) units.Time {
	if !v.dependsOnTime() {
		return w.Now(player)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return min(w.heldAt(player).Add(v.timedFor), w.Now(player))
}

// isShared reports whether other workers play other players on the same stores, each at a pace of its own.
func (w *Workload) isShared() bool { return w.Players() < w.share.Population() }

// removeExpired follows a load up to some time. It removes only what has expired for the player who is furthest behind.
func (w *Workload) removeExpired(ctx context.Context, v *variant, loadedTo units.Time) error {
	sweeper, can := v.engine.(custom.Sweeper)
	if !can || len(v.lifetimes) == 0 || w.isShared() {
		return nil
	}
	for player := range w.Players() {
		loadedTo = min(loadedTo, w.heldAt(player))
	}
	return sweeper.RemoveExpired(ctx, loadedTo)
}

// noteExpiry says what a run cannot show of a variant whose rows expire.
func (w *Workload) noteExpiry(r *result.Result, v *variant) {
	span := w.End.Sub(w.Start)
	note := func(format string, args ...any) { r.Notes = append(r.Notes, v.Name+": "+fmt.Sprintf(format, args...)) }
	if within := v.design.Expect.Within; within >= span {
		note("the traffic is no longer than expect.within, %s, so the audit cannot show that old events stop counting.",
			within)
	}
	if unjudged := v.unjudged.Load(); unjudged > 0 {
		note("%d answers were not judged, since the faults left too many of their events with attempts on both sides "+
			"of the edge of expect.within. Shorten the faults, or move them away from that edge.", unjudged)
	}
	if len(v.lifetimes) == 0 {
		return
	}
	if longest := slices.Max(v.lifetimes); longest >= span && v.design.Expect.Within < span {
		note("rows that last %s outlive the traffic, so the audit cannot show what their expiry does. "+
			"Play more weeks to see it.", longest)
	}
	caveat := drivers.Of(v.Store).ExpiryCaveat
	switch {
	case slices.Min(v.lifetimes) >= span || v.played != nil: // under faults no size is measured
	case caveat != "":
		note("%s", caveat)
	case r.Workers != nil && r.Workers.Count > 1:
		note("workers do not keep in step while they load, so documents that have expired are hidden and not " +
			"removed. Sizes and the documents examined include them.")
	}
}

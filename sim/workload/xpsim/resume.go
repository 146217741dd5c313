package xpsim

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"grind/service/xp"
	"grind/sim/workload"
	"grind/units"
)

// mostInReserve is how many held players a manifest of a few megabytes can list.
const mostInReserve = 200_000

// bookmark is where the last window stands in a dataset that is kept. Its held players stay spread round the cycle,
// with their next deliveries unwritten, for a later run to time.
type bookmark struct {
	HeldAt map[int]units.Time `json:"held_at"`
	// Unspent is the held players whom no run has taken writes from, in their order in line.
	Unspent []int `json:"unspent"`
	Entries int64 `json:"entries"`
}

// Reserve implements workload.Keeper. A window has a player for each operation.
func (w *Workload) Reserve(operations int64) (int64, error) {
	return min(workload.ReservedRuns*operations, mostInReserve), nil
}

// Bookmark implements workload.Keeper.
func (w *Workload) Bookmark(context.Context) (json.RawMessage, error) {
	mark := bookmark{HeldAt: w.heldAt, Entries: w.stored[0].Entries.Load()}
	for _, m := range w.window.members[:w.window.nextWriter+1] {
		mark.Unspent = append(mark.Unspent, m.Player)
	}
	return json.Marshal(mark)
}

func (w *Workload) readBookmark(text json.RawMessage) (mark bookmark, _ error) {
	isStranger := func(player int) bool { return player < 0 || player >= w.Players() }
	if json.Unmarshal(text, &mark) != nil || slices.ContainsFunc(mark.Unspent, isStranger) {
		return mark, workload.ErrDamagedBookmark
	}
	return mark, nil
}

// CheckBookmark implements workload.Keeper.
func (w *Workload) CheckBookmark(text json.RawMessage, operations int64) error {
	mark, err := w.readBookmark(text)
	// With fewer players, reads would come round to them too soon, and find them in the cache.
	needed := (min(operations, int64(w.Players()), mostInReserve) + 1) / 2
	if err == nil && int64(len(mark.Unspent)) < needed {
		return fmt.Errorf("this rate and duration need %d players whose next deliveries no run has written, "+
			"and it has %d left", needed, len(mark.Unspent))
	}
	return err
}

// Resume implements workload.Keeper. The window leaves the spent players out, whose reads would cost more.
func (w *Workload) Resume(_ context.Context, text json.RawMessage) error {
	mark, err := w.readBookmark(text)
	if err != nil {
		return err
	}
	w.loadedTo, w.heldAt = units.Forever, mark.HeldAt
	w.window = &window{end: w.End, nextWriter: len(mark.Unspent) - 1}
	for _, player := range mark.Unspent {
		w.window.members = append(w.window.members, w.member(player))
	}
	for _, v := range w.stored {
		v.Entries.Store(mark.Entries)
	}
	return nil
}

// playOut returns the final answer of a player who is still held. The rest of their history is played in memory, and
// whatever the store has wrong at the point where they stopped is carried over.
func playOut(
	ctx context.Context, scratch *workerScratch, v *variant, stoppedAt units.Time, stored xp.Totals,
) (xp.Totals, error) {
	scratch.playback.start(v, scratch.blank(), scratch.history)
	expected, err := scratch.playback.readAt(ctx, stoppedAt)
	if err != nil {
		return nil, err
	}
	final, err := scratch.playback.readAt(ctx, units.Forever)
	var answer xp.Tally
	for _, total := range append(stored, final...) {
		answer.Add(total.Mini, total.XP)
	}
	for _, total := range expected {
		answer.Add(total.Mini, -total.XP)
	}
	return answer.Totals(), err
}

package xpsim

import (
	"context"
	"encoding/binary"
	"maps"

	"github.com/zeebo/xxh3"

	"grind/service/xp"
	"grind/units"
)

// Bookmark is where the last window stands in a dataset that is kept. Such a dataset is never drained: its held
// players stay spread round the cycle, with their next deliveries unwritten, for a later run to time.
type Bookmark struct {
	HeldAt map[int]units.Time `json:"held_at"`
	// Unspent is the held players whom no run has taken writes from, in their order in line.
	Unspent []int `json:"unspent"`
	Entries int64 `json:"entries"`
}

// Bookmark follows the last round of the final age.
func (w *Workload) Bookmark() Bookmark {
	mark := Bookmark{HeldAt: maps.Clone(w.heldAt), Entries: w.stored[0].Entries.Load()}
	for _, m := range w.window.members[:w.window.nextWriter+1] {
		mark.Unspent = append(mark.Unspent, m.Player)
	}
	return mark
}

// Resume takes the place of every Backfill. The window leaves the spent players out, whose reads would cost more.
func (w *Workload) Resume(mark Bookmark) {
	w.loadedTo, w.heldAt = units.Forever, mark.HeldAt
	w.window = &window{end: w.End, nextWriter: len(mark.Unspent) - 1}
	for _, player := range mark.Unspent {
		w.window.members = append(w.window.members, w.member(player))
	}
	for _, v := range w.stored {
		v.Entries.Store(mark.Entries)
	}
}

// playOut returns the final answer of a player who is still held. The rest of their history is played in memory, and
// whatever the store has wrong at the point where they stopped is carried over.
func playOut(ctx context.Context, d *desk, v *variant, stoppedAt units.Time, stored xp.Totals) (xp.Totals, error) {
	d.playback.start(v, d.blank(), d.history)
	expected, err := d.playback.readAt(ctx, stoppedAt)
	if err != nil {
		return nil, err
	}
	final, err := d.playback.readAt(ctx, units.Forever)
	var answer xp.Tally
	for _, total := range append(stored, final...) {
		answer.Add(total.Mini, total.XP)
	}
	for _, total := range expected {
		answer.Add(total.Mini, -total.XP)
	}
	return answer.Totals(), err
}

// Digest is a hash of every delivery, by which a kept dataset knows its event file again.
func (w *Workload) Digest(ctx context.Context) (uint64, error) {
	hash, d := xxh3.New(), newDesk(0)
	var record []byte
	for player := 0; player < w.Players() && ctx.Err() == nil; player++ {
		if err := d.fetch(w.source, player, units.Forever); err != nil {
			return 0, err
		}
		record = append(append(record[:0], w.source.Name(player)...), 0)
		for _, delivery := range d.history {
			record = append(append(append(record, delivery.ID[:]...), delivery.Mini...), 0)
			for _, n := range [...]int64{delivery.Amount, int64(delivery.Time), int64(delivery.At)} {
				record = binary.AppendVarint(record, n)
			}
		}
		_, _ = hash.Write(record) // a hash never fails
	}
	return hash.Sum64(), ctx.Err()
}

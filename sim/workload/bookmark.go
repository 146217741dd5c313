package workload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"grind/sim/traffic"
	"grind/units"
)

// ReservedRuns is for how many runs like its own a run with --keep leaves deliveries unwritten.
const ReservedRuns = 10

// ErrDamagedBookmark is for a bookmark that cannot be read, or does not fit the traffic.
var ErrDamagedBookmark = errors.New("its manifest is damaged, or from a newer grind")

// Keeper is the part of a Workload that lets later runs time and audit its rows again. A kept dataset is never
// drained: its last window stays open, so that each of those runs has writes to make that no other has made.
// A bookmark says where that window stands. Each domain has its own layout for it.
type Keeper interface {
	// Reserve comes after Attach and before any load. It returns how many operations to open the last window for.
	Reserve(operations int64) (int64, error)
	// Bookmark takes the place of Drain.
	Bookmark(ctx context.Context) (json.RawMessage, error)
	// CheckBookmark says why a run of so many operations could not be timed from a bookmark, if it could not.
	CheckBookmark(bookmark json.RawMessage, operations int64) error
	// Resume takes the place of every Backfill.
	Resume(ctx context.Context, bookmark json.RawMessage) error
}

// WindowBookmark is where a Feed's last window stands. The order of a window's writes depends only on its bounds, so a
// count says which have been made.
type WindowBookmark struct {
	// AgeBegan is the end of the age before the window's, or the start of the traffic.
	AgeBegan units.Time `json:"age_began"`
	From     units.Time `json:"from"`
	PartMS   int64      `json:"part_ms"`
	// Taken counts the writes that are behind the bookmark, and Left those that can still be timed.
	Taken int `json:"taken"`
	Left  int `json:"left"`
	Reads int `json:"reads"`
	// Finished is the players whose whole history has been written.
	Finished []int   `json:"finished,omitempty"`
	Entries  []int64 `json:"entries"` // by target
}

// Reserve implements Keeper.
func (f *Feed) Reserve(operations int64) (int64, error) {
	f.isKept = true
	return ReservedRuns * operations, nil
}

// Bookmark implements Keeper.
func (f *Feed) Bookmark(ctx context.Context) (json.RawMessage, error) {
	mark, err := f.MarkWindow(ctx)
	if err != nil {
		return nil, err
	}
	return json.Marshal(mark)
}

// MarkWindow returns the bookmark of the open window, for a domain that adds to it.
func (f *Feed) MarkWindow(ctx context.Context) (WindowBookmark, error) {
	win := f.window
	mark := WindowBookmark{
		AgeBegan: win.ageBegan, From: win.from, PartMS: int64(win.part), Taken: win.taken, Reads: win.reads,
	}
	for _, t := range f.Targets {
		mark.Entries = append(mark.Entries, t.Entries.Load())
	}
	for player := range win.doneTo {
		if win.isFinished(player) {
			mark.Finished = append(mark.Finished, player)
		}
	}
	slices.Sort(mark.Finished)

	ahead := *win
	for {
		for _, d := range ahead.writable {
			if !win.isFinished(d.Player) {
				mark.Left++
			}
		}
		if ahead.heldTo >= ahead.end {
			return mark, nil
		}
		ahead.writable = nil
		if err := f.holdNextPart(ctx, &ahead); err != nil {
			return mark, err
		}
	}
}

func (f *Feed) readBookmark(bookmark json.RawMessage) (mark WindowBookmark, _ error) {
	if json.Unmarshal(bookmark, &mark) != nil || len(mark.Entries) != len(f.Targets) ||
		mark.PartMS <= 0 && mark.From < f.End {
		return mark, ErrDamagedBookmark
	}
	return mark, nil
}

// CheckBookmark implements Keeper.
func (f *Feed) CheckBookmark(bookmark json.RawMessage, operations int64) error {
	mark, err := f.readBookmark(bookmark)
	if needed := f.Scenario.Measure.WritesAmong(int(operations)); err == nil && mark.Left < needed {
		return fmt.Errorf("this rate and duration need %d deliveries that no run has written, and it has %d left",
			needed, mark.Left)
	}
	return err
}

// Resume implements Keeper.
func (f *Feed) Resume(ctx context.Context, bookmark json.RawMessage) error {
	mark, err := f.readBookmark(bookmark)
	if err != nil {
		return err
	}
	f.isKept = true
	f.loadedTo = mark.AgeBegan
	win, err := f.openWindowFrom(ctx, mark.From, f.End, units.Duration(mark.PartMS))
	if err != nil {
		return err
	}
	for win.taken < mark.Taken {
		made, err := f.takeWrites(ctx, win, min(mark.Taken-win.taken, mostHeld))
		if err != nil {
			return err
		}
		if len(made) == 0 {
			return ErrDamagedBookmark
		}
	}
	for _, player := range mark.Finished {
		win.doneTo[player] = units.Forever
	}
	// Every job has run for a player who is finished, so their reads would look cheap.
	win.recent = slices.DeleteFunc(win.recent, func(d traffic.Addressed) bool { return win.isFinished(d.Player) })
	win.reads = mark.Reads
	for i, t := range f.Targets {
		t.Entries.Store(mark.Entries[i])
	}
	f.window, f.loadedTo = win, f.End
	return nil
}

// AuditedTo returns the time before which an audit may expect a player's deliveries and jobs to be in the stores.
// It is Forever, unless the dataset is kept.
func (f *Feed) AuditedTo(player int) units.Time {
	if !f.isKept {
		return units.Forever
	}
	return f.WrittenTo(player)
}

// FinishPlayers writes the rest of some players' histories to a kept dataset. No later run times those players.
func (f *Feed) FinishPlayers(ctx context.Context, players []int) error {
	err := InParallel(ctx, f.Callers(), len(players), func(ctx context.Context, _, i int) error {
		history, err := f.Source.History(players[i], units.Forever, nil)
		if err != nil {
			return err
		}
		from := f.WrittenTo(players[i])
		return f.deliver(ctx, f.Targets, players[i], traffic.Between(history, from, units.Forever), from, units.Forever)
	})
	for _, player := range players {
		f.window.doneTo[player] = units.Forever
	}
	return err
}

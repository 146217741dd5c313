package xp_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"

	"grind/service/store/memory"
	"grind/service/xp"
	"grind/units"
)

// This file runs the real rollup-safe code in a hostile world: operations stall between requests and between the
// rows of a read, crash, and time out with their write landing then, later or never; jobs overlap and finish in any
// order; and every clock reading is off by up to the skew. shortcuts_test.go shows that the world finds real faults.

const (
	worldGrace, worldSkew = 10, 4
	worldGrants           = 5
	worldSteps            = 150
)

var (
	errCrashed  = errors.New("crashed")
	errTimedOut = errors.New("timed out")
)

type world struct {
	random   *rand.Rand
	settings xp.Settings
	design   xp.Design
	shortcut shortcut
	store    memory.Account
	deleted  []xp.Checkpoint
	now      units.Time
	calm     bool // no more faults

	grants              []xp.Grant
	begun, acknowledged [worldGrants]bool
	actors              []*actor
	inFlight            []func() // timed-out writes that have yet to land
	violation           error
}

type actor struct {
	resume func() (struct{}, bool)
	crash  func()
	slow   bool
}

// explore plays one seeded interleaving, and returns the first wrong read.
func explore(seed uint64, cut shortcut) error {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), shortcut: cut, now: 100}
	w.settings = xp.Settings{Period: units.Duration(2 + w.random.IntN(worldGrace)), Grace: worldGrace, Skew: worldSkew}
	kind, _ := xp.FindKind("rollup-safe")
	w.design = kind.New(w.settings)
	if seed%2 == 1 { // five grants seldom exhaust the real budget
		w.design = xp.NewRollupSafeWithBudget(w.settings, 1+w.random.IntN(3), float64(w.random.IntN(12)),
			w.random.IntN(8))
	}
	for range worldSteps {
		w.step()
	}
	w.calm = true
	for i := range w.grants {
		if !w.acknowledged[i] {
			w.deliver(i)
		}
	}
	for len(w.actors)+len(w.inFlight) > 0 {
		w.proceed()
	}
	if slices.Contains(w.acknowledged[:len(w.grants)], false) {
		return errors.New("a write failed with no fault to excuse it")
	}
	return w.violation
}

func (w *world) clock() units.Time { return w.now + units.Time(w.random.IntN(worldSkew)) }

func (w *world) step() {
	switch roll := w.random.IntN(100); {
	case roll < 6 && len(w.grants) < worldGrants:
		// Each grant has its own hexadecimal digit of the total, which shows how often it was counted.
		i := len(w.grants)
		w.grants = append(w.grants, xp.Grant{
			ID: uuid.UUID{byte(i + 1)}, Mini: string(rune('a' + i%2)), Amount: 1 << (4 * i),
			Time: w.now - units.Time(w.random.IntN(4)*w.random.IntN(15)),
		})
		w.deliver(i)
	case roll < 9 && len(w.grants) > 0:
		w.deliver(w.random.IntN(len(w.grants)))
	case roll < 17:
		now := w.clock()
		w.spawn(func(account xp.Account) { w.shortcut.roll(w, account, now) })
	case roll < 19:
		w.spawn(w.read)
	case roll < 31:
		w.now += units.Time(w.random.IntN(2 * worldGrace))
	case roll < 32 && len(w.actors) > 0:
		i := w.random.IntN(len(w.actors))
		w.actors[i].crash()
		w.actors = slices.Delete(w.actors, i, i+1)
	default:
		w.proceed()
	}
}

// proceed lets one actor make one request, or one timed-out write land, and then checks what a player would see.
func (w *world) proceed() {
	if n := len(w.inFlight); n > 0 && w.random.IntN(10) == 0 {
		i := w.random.IntN(n)
		w.inFlight[i]()
		w.inFlight = slices.Delete(w.inFlight, i, i+1)
	} else if len(w.actors) > 0 {
		i := w.random.IntN(len(w.actors))
		if w.actors[i].slow && w.random.IntN(8) > 0 {
			return
		}
		if _, more := w.actors[i].resume(); !more {
			w.actors = slices.Delete(w.actors, i, i+1)
		}
	}
	if len(w.deleted) == 0 {
		w.read(&w.store)
	} else {
		w.read(&link{world: w, Account: &w.store, pause: func() error { return nil }})
	}
}

func (w *world) spawn(work func(xp.Account)) {
	a := &actor{slow: w.random.IntN(4) == 0}
	a.resume, a.crash = iter.Pull(func(yield func(struct{}) bool) {
		work(&link{world: w, Account: &w.store, pause: func() error {
			if !yield(struct{}{}) {
				return errCrashed
			}
			return nil
		}})
	})
	w.actors = append(w.actors, a)
}

func (w *world) deliver(i int) {
	w.begun[i] = true
	w.spawn(func(account xp.Account) {
		if w.shortcut.write(w, account, w.grants[i]) == nil {
			w.acknowledged[i] = true
		}
	})
}

// read must count once every grant acknowledged before it began, and at most once any other that has been sent.
func (w *world) read(account xp.Account) {
	required := w.acknowledged
	totals, err := w.design.Read(context.Background(), account)
	for i, grant := range w.grants {
		times := totals.Of(grant.Mini) / grant.Amount % 16
		if err == nil && w.violation == nil && (times > 1 || times == 0 && required[i] || times == 1 && !w.begun[i]) {
			w.violation = fmt.Errorf("at %d a read counted grant %d (time %d) %d times", w.now, i, grant.Time, times)
		}
	}
}

// link is an actor's unreliable way to the store.
type link struct {
	xp.Account
	world *world
	pause func() error
}

func (l *link) write(land func()) error {
	if err := l.pause(); err != nil {
		return err
	}
	if w := l.world; !w.calm && w.random.IntN(8) == 0 {
		switch w.random.IntN(3) {
		case 0:
			land()
		case 1:
			w.inFlight = append(w.inFlight, land)
		}
		return errTimedOut
	}
	land()
	return l.pause()
}

func (l *link) AppendGrant(ctx context.Context, grant xp.Grant) error {
	return l.write(func() { _ = l.Account.AppendGrant(ctx, grant) })
}

func (l *link) PutCheckpoint(ctx context.Context, checkpoint xp.Checkpoint) error {
	return l.write(func() { _ = l.Account.PutCheckpoint(ctx, checkpoint) })
}

// Grants fetches pages of one row, with no snapshot across them.
func (l *link) Grants(ctx context.Context, from, to units.Time, page func([]xp.Grant)) error {
	for last := (xp.Grant{Time: units.Beginning}); ; {
		if err := l.pause(); err != nil {
			return err
		}
		found := false
		_ = l.Account.Grants(ctx, from, to, func(all []xp.Grant) {
			if i := slices.IndexFunc(all, func(g xp.Grant) bool { return xp.CompareGrants(g, last) > 0 }); i >= 0 {
				last, found = all[i], true
			}
		})
		if !found {
			return nil
		}
		page([]xp.Grant{last})
	}
}

// Checkpoints, too, fetches pages of one row.
func (l *link) Checkpoints(ctx context.Context, visit func(xp.Checkpoint) bool) error {
	for last := (xp.Checkpoint{At: units.Forever}); ; {
		if err := l.pause(); err != nil {
			return err
		}
		found := false
		_ = l.Account.Checkpoints(ctx, func(c xp.Checkpoint) bool {
			deleted := slices.ContainsFunc(l.world.deleted, func(d xp.Checkpoint) bool {
				return xp.CompareCheckpoints(c, d) == 0
			})
			if !deleted && xp.CompareCheckpoints(c, last) < 0 {
				last, found = c, true
			}
			return !found
		})
		if !found || !visit(last) {
			return nil
		}
	}
}

const interleavings = 10_000

func TestRollupSafeIsExactUnderAnyInterleaving(t *testing.T) {
	t.Parallel()
	for seed := range uint64(interleavings) {
		if err := explore(seed, noShortcut()); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

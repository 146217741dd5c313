package xp

import (
	"context"
	"slices"
	"sort"

	"github.com/google/uuid"

	"grind/units"
)

// baseSearch looks for the newest rollup that ends by limit and that no newer marker reaches behind.
// Until it has found one, its base is the sum of nothing, which is always sound.
type baseSearch struct {
	limit      units.Time
	floor      units.Time // no rollup with a later cut is sound
	base       Rollup
	finished   bool // the base is found, or there is none
	passedOver bool // a marker has cast doubt on a rollup

	checkpointsRead, grantsRead int
	// held is the ledger from heldFrom up to the limit, which a long search reads ahead.
	held     []Grant
	heldFrom units.Time
}

func newBaseSearch(limit units.Time) *baseSearch {
	return &baseSearch{limit: limit, floor: limit, base: NoRollup(), heldFrom: limit}
}

// visit takes the next checkpoint of a walk, and reports whether the search needs another.
func (s *baseSearch) visit(c Checkpoint) bool {
	s.checkpointsRead++
	switch {
	case c.IsMarker:
		s.floor = min(s.floor, c.Names)
	case c.Cut <= s.floor:
		s.base = c.Rollup
		return false
	case c.Cut < s.limit:
		s.passedOver = true
	}
	return true
}

// firstWalk is a reader's free walk. It gives up early at a grant's second marker, or if the job is resting, since
// those are how a small account comes to have more checkpoints than grants.
func (s *baseSearch) firstWalk(ctx context.Context, account Account, rows int) error {
	var marked []uuid.UUID
	return s.walkWhile(ctx, account, func(c Checkpoint) bool {
		if c.IsMarker {
			debt, _ := debtIn(c)
			if debt.tooHigh() || slices.Contains(marked, c.Event) {
				return false
			}
			marked = append(marked, c.Event)
		}
		return s.checkpointsRead < rows
	})
}

// walk visits at most so many checkpoints, starting from the newest.
func (s *baseSearch) walk(ctx context.Context, account Account, rows int) error {
	return s.walkWhile(ctx, account, func(Checkpoint) bool {
		rows--
		return rows > 0
	})
}

// walkWhile visits checkpoints, starting from the newest, until it finds the base or mayGoOn refuses.
// mayGoOn sees each one after the search has.
func (s *baseSearch) walkWhile(ctx context.Context, account Account, mayGoOn func(Checkpoint) bool) error {
	s.floor, s.finished = s.limit, true
	return account.Checkpoints(ctx, func(c Checkpoint) bool {
		found := !s.visit(c)
		goOn := mayGoOn(c)
		s.finished = found || goOn
		return !found && goOn
	})
}

// finishSearch goes on from a first walk that was cut short. An account may hold far more checkpoints than grants, so
// each longer walk must be earned, by reading ledger rows that a sum of the whole ledger would need anyway.
// If the ledger runs out first, the search ends with no base.
func (d rollupSafe) finishSearch(ctx context.Context, account Account, s *baseSearch) error {
	lastWalk := s.checkpointsRead
	for _, periodsBack := range [...]units.Duration{0, 1, 2, 4, 8, 16, 32, 128, 512} {
		if s.finished {
			break
		}
		if err := s.readAhead(ctx, account, s.floor.Add(-periodsBack*d.period)); err != nil {
			return err
		}
		earned := int(float64(s.grantsRead)*d.budget.checkpointsPerGrant) - s.checkpointsRead
		if earned < 2*lastWalk { // a walk starts again from the top, so a short one is wasted
			continue
		}
		if err := s.walk(ctx, account, earned); err != nil {
			return err
		}
		lastWalk = earned
	}
	return nil
}

// readAhead extends the held grants back to from.
func (s *baseSearch) readAhead(ctx context.Context, account Account, from units.Time) error {
	if from >= s.heldFrom {
		return nil
	}
	var older []Grant
	err := account.Grants(ctx, from, s.heldFrom, func(page []Grant) { older = append(older, page...) })
	if len(older) > 0 {
		s.held = slices.Concat(older, s.held)
	}
	s.grantsRead += len(older)
	s.heldFrom = from
	return err
}

// grantsSinceBase passes on the grants from the base's cut up to the limit, oldest first. It reads no row twice.
func (s *baseSearch) grantsSinceBase(ctx context.Context, account Account, page func([]Grant)) error {
	if s.base.Cut < s.heldFrom {
		err := account.Grants(ctx, s.base.Cut, s.heldFrom, func(grants []Grant) {
			s.grantsRead += len(grants)
			page(grants)
		})
		if err != nil {
			return err
		}
	}
	first := sort.Search(len(s.held), func(i int) bool { return s.held[i].Time >= s.base.Cut })
	page(s.held[first:])
	return nil
}

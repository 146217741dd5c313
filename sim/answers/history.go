package answers

import (
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"grind/sim/traffic"
	"grind/units"
)

const (
	// mostUndecided is how many writes may each have landed or not, for every combination of them to be tried.
	mostUndecided = 6
	// mostRecent bounds the acknowledged writes that a stale answer is searched back through.
	mostRecent = 64
)

// outcome is what an answer turns out to be.
type outcome int

const (
	rightAnswer outcome = iota
	// staleAnswer lacks acknowledged writes, within the variant's lag.
	staleAnswer
	// wrongDuringWrite matches no set of whole writes, but a write or a job was under way and may explain it.
	wrongDuringWrite
	unjudgedAnswer
	wrongAnswer
)

// change is an attempt at a write or at a job's visit.
type change struct {
	*record
	// settledBy is the attempt whose success ended the doubt: itself, or after a failure the one that repeated it.
	// It is nil if there was none.
	settledBy *record
}

func (c change) settledAt() int64 {
	if c.settledBy == nil {
		return math.MaxInt64
	}
	return c.settledBy.ended
}

// history follows one variant's copy of one unit through its reads, which come in the order in which they began.
type history struct {
	variant int
	lag     time.Duration
	// future is the changes that began after every read so far had ended, and unsettled those that are in doubt.
	future, unsettled []change

	// acknowledged has the writes that were acknowledged before the current read began.
	acknowledged state
	// For a variant with a lag, visible has those that must show by now, and recent is the rest, oldest first.
	visible state
	recent  []change
	// cutShortUntil is when the lag runs out for the writes that visible was given early, for want of room in recent.
	cutShortUntil time.Duration
}

// newHistory takes the changes in the order in which they began.
func newHistory(variant int, loaded Truth, records []*record, lag time.Duration) *history {
	type delivery struct {
		action action
		player int
		id     uuid.UUID
		at     units.Time
	}
	h := &history{variant: variant, lag: lag, future: make([]change, len(records)), cutShortUntil: -1}
	isNew := map[uuid.UUID]bool{}
	nextSuccess := map[delivery]*record{}
	for i, r := range slices.Backward(records) {
		key := delivery{r.action, r.About.Player, r.About.ID, r.About.At}
		if !r.failed {
			nextSuccess[key] = r
		}
		h.future[i] = change{r, nextSuccess[key]}
		if r.action == write && !r.About.Repeat {
			isNew[r.About.ID] = true
		}
	}
	h.acknowledged = newState(loaded, isNew)
	if lag > 0 {
		h.visible = newState(loaded, isNew)
	}
	return h
}

// advance moves on to a read, and returns the changes that may have been under way during it.
func (h *history) advance(r *record) (overlapping []change) {
	for len(h.future) > 0 && h.future[0].began < r.ended {
		h.unsettled = append(h.unsettled, h.future[0])
		h.future = h.future[1:]
	}
	h.unsettled = slices.DeleteFunc(h.unsettled, func(c change) bool {
		if c.settledAt() > r.began {
			return false
		}
		if !c.failed {
			h.acknowledged.add(c)
		}
		if !c.failed && h.lag > 0 {
			h.recent = append(h.recent, c)
		}
		return true
	})
	for len(h.recent) > 0 {
		oldest := h.recent[0]
		if r.moment-oldest.moment <= h.lag {
			if len(h.recent) <= mostRecent {
				break
			}
			h.cutShortUntil = oldest.moment + min(h.lag, AnyLag-oldest.moment)
		}
		h.visible.add(oldest)
		h.recent = h.recent[1:]
	}
	for _, c := range h.unsettled {
		if c.began < r.ended {
			overlapping = append(overlapping, c)
		}
	}
	return overlapping
}

func (h *history) judge(r *record) outcome {
	overlapping := h.advance(r)
	verdict := h.acknowledged.check(&r.Read, overlapping)
	if verdict == Right {
		return rightAnswer
	}
	if h.lag > 0 {
		if verdict == Outdated && h.lag == AnyLag {
			return staleAnswer
		}
		overlapping = slices.Concat(h.recent, overlapping)
		verdict = h.visible.check(&r.Read, overlapping)
		if verdict == Right {
			return staleAnswer
		}
	}
	switch {
	case verdict == Unknown || r.moment <= h.cutShortUntil:
		return unjudgedAnswer
	case len(overlapping) > 0:
		return wrongDuringWrite
	}
	return wrongAnswer
}

// state is a truth, with a note of which recorded events it has.
type state struct {
	truth Truth
	// isNew marks the events whose first delivery was recorded. Any other was loaded before the recording began.
	isNew, added map[uuid.UUID]bool
}

func newState(loaded Truth, isNew map[uuid.UUID]bool) state {
	return state{truth: loaded.Clone(), isNew: isNew, added: map[uuid.UUID]bool{}}
}

func (s state) has(id uuid.UUID) bool { return !s.isNew[id] || s.added[id] }

func (s state) add(c change) {
	if c.action != write {
		return
	}
	d := c.About
	d.Repeat = s.has(d.ID)
	s.added[d.ID] = true
	s.truth.Add(d)
}

// check is Right if the answer is so with any of some changes landed. If there are too many to be sure, it is Unknown.
func (s state) check(r *Read, changes []change) Verdict {
	verdict := s.truth.Check(r)
	if verdict == Right || len(changes) == 0 {
		return verdict
	}
	var undecided []traffic.Addressed
	listed := map[uuid.UUID]bool{}
	for _, c := range changes {
		if d := c.About; c.action == write && !s.has(d.ID) && !listed[d.ID] {
			listed[d.ID] = true
			d.Repeat = false
			undecided = append(undecided, d)
		}
	}
	switch {
	case len(undecided) <= mostUndecided && isRightWithSome(s.truth, r, undecided):
		return Right
	case len(undecided) <= mostUndecided:
		return verdict
	case isRightWithFirst(s.truth, r, undecided[:min(len(undecided), 2*mostRecent)]):
		return Right
	}
	return Unknown
}

// isRightWithSome tries every combination of one or more deliveries.
func isRightWithSome(truth Truth, r *Read, deliveries []traffic.Addressed) bool {
	for i, d := range deliveries {
		with := truth.Clone()
		with.Add(d)
		if with.Check(r) == Right || isRightWithSome(with, r, deliveries[i+1:]) {
			return true
		}
	}
	return false
}

// isRightWithFirst tries only that the deliveries landed in order, which is the usual case.
func isRightWithFirst(truth Truth, r *Read, deliveries []traffic.Addressed) bool {
	with := truth.Clone()
	for _, d := range deliveries {
		with.Add(d)
		if with.Check(r) == Right {
			return true
		}
	}
	return false
}

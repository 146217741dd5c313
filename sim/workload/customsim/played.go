package customsim

import (
	"cmp"
	"slices"
	"sync"

	"grind/service/custom"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// playLog is what was really sent to a variant under faults, which is not what the traffic says: a write that fails is
// sent again, later, and a visit of the job may be cut short or made twice. A nil log notes nothing.
type playLog struct {
	mu       sync.Mutex
	attempts map[int][]attempt // by player
	visits   map[int][]visit
}

// attempt is one try at a delivery. Its At is the writer's clock as it began.
type attempt struct {
	traffic.Delivery
	ended          units.Time
	isAcknowledged bool
}

type visit struct {
	at units.Time
	// isDisturbed is set for a visit that failed, or that was made twice.
	isDisturbed bool
}

func newPlayLog() *playLog {
	return &playLog{attempts: map[int][]attempt{}, visits: map[int][]visit{}}
}

func (l *playLog) noteAttempt(player int, a attempt) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attempts[player] = append(l.attempts[player], a)
}

func (l *playLog) noteVisit(player int, at units.Time, succeeded bool) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	visits := l.visits[player]
	if n := len(visits); n > 0 && visits[n-1].at == at {
		visits[n-1].isDisturbed = true
		return
	}
	l.visits[player] = append(visits, visit{at: at, isDisturbed: !succeeded})
}

// history returns a player's attempts as deliveries, in order. It follows the play.
func (l *playLog) history(player int) (history []traffic.Delivery) {
	for _, a := range l.attempts[player] {
		history = append(history, a.Delivery)
	}
	slices.SortStableFunc(history, func(a, b traffic.Delivery) int { return cmp.Compare(a.At, b.At) })
	return history
}

// lastMoment is the time of the player's last attempt or visit.
func (l *playLog) lastMoment(player int) units.Time {
	last := units.Beginning
	for _, a := range l.attempts[player] {
		last = max(last, a.At, a.Time)
	}
	for _, v := range l.visits[player] {
		last = max(last, v.at)
	}
	return last
}

// mostInDoubt bounds the events of one group whose every combination is tried.
const mostInDoubt = 12

// excuseDoubt drops the mistakes that are right by some account of which attempts landed. Under expect.within, a store
// may count an event's life from an attempt that was never acknowledged, so one with attempts on both sides of the
// window's edge may count or not. It also returns how many groups had too many such events to be judged.
func excuseDoubt(
	truth oracle.Own, answer *custom.Fold, mistakes []oracle.OwnMistake,
) (left []oracle.OwnMistake, unjudged int) {
	if truth.Within == 0 || !addsUp(truth.Op) { // the oracle already lets any arrival keep a highest or latest alive
		return mistakes, 0
	}
	edge := truth.Now.Add(-truth.Within)
	for _, m := range mistakes {
		var doubtful []int
		for i, e := range truth.Events[m.Key] {
			if len(e.Arrivals) > 1 && e.Arrivals[0] <= edge.Add(oracle.ExpirySlack) &&
				lastArrival(e) > edge.Add(-oracle.ExpirySlack) {
				doubtful = append(doubtful, i)
			}
		}
		switch {
		case len(doubtful) > mostInDoubt:
			unjudged++
		case len(doubtful) == 0 || !fitsSomeLandings(truth, answer, m.Key, doubtful):
			left = append(left, m)
		}
	}
	return left, unjudged
}

// fitsSomeLandings supposes, in every combination, that each doubtful event landed only at its first attempt or only
// at its last.
func fitsSomeLandings(truth oracle.Own, answer *custom.Fold, key string, doubtful []int) bool {
	played := truth.Events[key]
	supposed := slices.Clone(played)
	truth.Events = map[string][]oracle.Valued{key: supposed}
	for combination := range 1 << len(doubtful) {
		for bit, i := range doubtful {
			supposed[i].Arrivals = played[i].Arrivals[:1]
			if combination>>bit&1 == 1 {
				supposed[i].Arrivals = []units.Time{lastArrival(played[i])}
			}
		}
		if !slices.ContainsFunc(truth.Judge(answer), func(m oracle.OwnMistake) bool { return m.Key == key }) {
			return true
		}
	}
	return false
}

package workload

import (
	"maps"
	"slices"
	"sync"

	"grind/sim/traffic"
	"grind/units"
)

// Runs returns, in order, the times of the runs that visit a player whose deliveries are all made as they arrive.
// A nil job has none.
func (j *Job) Runs(player int, history []traffic.Delivery) (runs []units.Time) {
	if j == nil {
		return nil
	}
	for _, d := range history {
		runs = append(runs, j.Due(&traffic.Addressed{Delivery: d, Player: player}, d.At))
	}
	slices.Sort(runs)
	return slices.Compact(runs)
}

// WorkList holds the runs of a job that have work for each player, as deliveries are made in real time.
// The zero value is ready for concurrent use.
type WorkList struct {
	mu  sync.Mutex
	due map[int][]units.Time
}

// Add lists a player for the run at a time, or for the first one after it.
func (l *WorkList) Add(player int, due units.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.due == nil {
		l.due = map[int][]units.Time{}
	}
	if !slices.Contains(l.due[player], due) {
		l.due[player] = append(l.due[player], due)
	}
}

// Take removes the work that is due by now, and returns its players in order.
func (l *WorkList) Take(now units.Time) (players []int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, player := range slices.Sorted(maps.Keys(l.due)) {
		before := len(l.due[player])
		l.due[player] = slices.DeleteFunc(l.due[player], func(due units.Time) bool { return due <= now })
		if len(l.due[player]) < before {
			players = append(players, player)
		}
		if len(l.due[player]) == 0 {
			delete(l.due, player)
		}
	}
	return players
}

// Earliest returns the first time at which any work is due, or Forever if there is none.
func (l *WorkList) Earliest() units.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	earliest := units.Forever
	for _, times := range l.due {
		earliest = min(earliest, slices.Min(times))
	}
	return earliest
}

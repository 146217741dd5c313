package boardsim

import (
	"maps"
	"math/bits"
	"slices"
	"sync"

	"grind/reports/result"
	"grind/sim/workload"
)

type findings = workload.Findings[auditCounters, workload.NoAnswer]

type auditCounters result.BoardAudit

// Plus implements workload.Counters.
func (c auditCounters) Plus(other auditCounters) auditCounters {
	c.BoardsChecked += other.BoardsChecked
	c.Duplicates += other.Duplicates
	c.Ghosts += other.Ghosts
	c.MissingBests += other.MissingBests
	c.OutOfOrder += other.OutOfOrder
	c.RanksChecked += other.RanksChecked
	c.RanksWrong += other.RanksWrong
	c.LogsWrong += other.LogsWrong
	return c
}

// audit is one variant's findings. A player may be wrong on many boards, which different workers check, so it keeps
// the set of wrong players in order to count each once. It is safe for concurrent use, and gob encodes it.
type audit struct {
	mu    sync.Mutex
	Found findings
	// WrongPlayers has a bit for each player of the traffic, up to the last that is wrong.
	WrongPlayers []byte
	// Strangers are on a board, but not in the traffic.
	Strangers map[string]bool
}

func newAudit() *audit { return &audit{Strangers: map[string]bool{}} }

// noteWrong counts something that is wrong, and its player if nothing else has been wrong for them.
func (w *Workload) noteWrong(a *audit, counted auditCounters, example result.Example) {
	player, known := slices.BinarySearch(w.names, example.Player)
	a.mu.Lock()
	defer a.mu.Unlock()
	var newlyWrong int64
	if known {
		newlyWrong = a.mark(player/8, 1<<(player%8))
	} else {
		example.Cause = result.Stranger
		newlyWrong = a.addStrangers(map[string]bool{example.Player: true})
	}
	a.Found.Add(0, newlyWrong, counted, example)
}

// mark sets some bits in one byte of WrongPlayers, and returns how many were not set before.
func (a *audit) mark(index int, players byte) int64 {
	if missing := index + 1 - len(a.WrongPlayers); missing > 0 {
		a.WrongPlayers = append(a.WrongPlayers, make([]byte, missing)...)
	}
	added := players &^ a.WrongPlayers[index]
	a.WrongPlayers[index] |= players
	return int64(bits.OnesCount8(added))
}

// addStrangers returns how many of them are new.
func (a *audit) addStrangers(names map[string]bool) int64 {
	before := len(a.Strangers)
	maps.Copy(a.Strangers, names)
	return int64(len(a.Strangers) - before)
}

// merge takes in another worker's audit.
func (a *audit) merge(other *audit) {
	a.mu.Lock()
	defer a.mu.Unlock()
	newlyWrong := a.addStrangers(other.Strangers)
	for index, players := range other.WrongPlayers {
		newlyWrong += a.mark(index, players)
	}
	a.Found.Add(other.Found.PlayersChecked, newlyWrong, other.Found.Counters, other.Found.Examples...)
}

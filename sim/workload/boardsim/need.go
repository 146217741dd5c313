package boardsim

import (
	"math"
	"slices"
	"time"

	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// What things take in memory, with their share of the maps and slices that hold them.
const (
	nameBytes        = 32       // a player's name
	boardBytes       = 300      // a board's name and size, and its place in the lists of parts
	sortedPlayBytes  = 48       // a play, while its board is sorted
	rowBytes         = 48       // a row or a tombstone on the memory store
	knownPlayerBytes = 60       // a player that the memory store has met
	ownRowsBytes     = 150      // a partition of one player's there, without its rows
	judgedBytes      = 100      // a player in the oracle's board, and in its verdict or a design's own list
	shownBytes       = 80       // an entry of a board that is read whole, while that list grows
	historyBytes     = 400      // a delivery of a player whose submissions are all in hand
	batchBytes       = 30 << 20 // the rows that one goroutine gathers for the embedded store
)

func sortingBytes(board boardSize) int64 { return sortedPlayBytes * board.plays }

// auditingBytes allows for a design that shows every play.
func auditingBytes(board boardSize) int64 { return judgedBytes*board.players + shownBytes*board.plays }

// loadingBytes is for a part with some boards.
func loadingBytes(v *variant, boards []boardSize) int64 {
	if v.onlyAppends {
		return 0
	}
	return rowsBytes(v, boards, math.MaxInt64)
}

// simulatingBytes is for a part with some boards, which are audited one at a time.
func (w *Workload) simulatingBytes(v *variant, boards []boardSize) int64 {
	var auditing int64
	for _, board := range boards {
		if v.kind.Exact || !v.onlyAppends {
			board.plays = board.players
		}
		auditing = max(auditing, auditingBytes(board))
	}
	return auditing + rowsBytes(v, boards, int64(w.source.Players()))
}

// rowsBytes is what the memory store takes for some boards, which have no more than so many players between them.
func rowsBytes(v *variant, boards []boardSize, mostPlayers int64) int64 {
	var plays, players int64
	for _, board := range boards {
		plays += board.plays
		players += board.players
	}
	players = min(players, mostPlayers)
	if v.onlyAppends || players == 0 {
		return rowBytes*plays + knownPlayerBytes*players
	}
	// Of n scores in no order, about 1 + ln n are a new best. Each of those leaves up to two rows.
	bests := float64(players) * (1 + math.Log(float64(plays)/float64(players)))
	return int64(2*rowBytes*bests) + (knownPlayerBytes+ownRowsBytes)*players
}

// Need goes by the largest part of the work, which it finds from a sample of the players.
func (w *Workload) Need(embedded int) workload.Need {
	sizes, deliveries := w.sampledSizes(), w.source.Size()
	var mostPlayers int64
	for _, size := range sizes {
		mostPlayers = max(mostPlayers, size.players)
	}
	recounting := 0.01 * float64(mostPlayers) // nanoseconds, for the bands of the largest board
	need := workload.Need{
		DiskBytes: deliveries * (240 + 40*int64(embedded)),
		Time:      time.Duration(float64(deliveries) * (7000*float64(embedded) + recounting)),
	}
	if plays := playBytes * deliveries; plays > w.mostInMemory {
		need.ScratchBytes = plays
	}
	simulating, storing := w.largestParts(sizes)
	need.SimulatingBytes = w.memoryFor(simulating, 0)
	var batches int64
	if slices.ContainsFunc(w.stored, func(v *variant) bool { return v.Store == store.Embedded }) {
		batches = min(int64(workload.Workers())*batchBytes, historyBytes*deliveries)
	}
	need.MemoryBytes = w.memoryFor(storing, batches)
	return need
}

// largestParts returns the bytes of the largest part in Simulate, and in the steps that follow it.
func (w *Workload) largestParts(sizes []boardSize) (simulating, storing int64) {
	for _, size := range sizes {
		simulating = max(simulating, sortingBytes(size))
	}
	for _, v := range w.variants {
		for _, p := range w.partsOf(v, sizes, w.simulatingBytes) {
			simulating = max(simulating, p.bytes)
		}
	}
	for _, v := range w.stored {
		for board, size := range sizes {
			storing = max(storing, auditingBytes(size), loadingBytes(v, sizes[board:board+1]))
		}
	}
	return simulating, storing
}

// memoryFor adds what is in memory beside the largest part, garbage included, but not a store's caches.
func (w *Workload) memoryFor(largestPart, batches int64) int64 {
	const busiestPlayerTimes = 5 // the average
	players := int64(w.source.Players())
	deliveries := w.source.Size()
	goroutines := int64(workload.Workers())
	parts := min(largestPart+spareBytes(), goroutines*largestPart)
	histories := historyBytes * min(deliveries, goroutines*busiestPlayerTimes*deliveries/max(players, 1))
	live := nameBytes*players + boardBytes*int64(len(w.boards)) + batches + max(parts, histories)
	if plays := playBytes * deliveries; plays <= w.mostInMemory {
		live += plays
	}
	if !w.limitsGarbage() {
		return 2 * live
	}
	return live + garbageAllowed(live)
}

// sampledDeliveries is about how many are looked at to estimate the boards' sizes.
const sampledDeliveries = 50_000

// sampleSizes estimates the size of every board. It passes over a history that cannot be read, which Simulate reports.
func (w *Workload) sampleSizes() []boardSize {
	const fewestPlayers = 100
	players := int64(w.source.Players())
	deliveries := max(w.source.Size(), 1)
	sampled := min(players, max(fewestPlayers, sampledDeliveries*players/deliveries))
	counter := newBoardCounter(len(w.boards))
	var history []traffic.Delivery
	var seen int64
	for i := range sampled {
		player := int(i * players / sampled)
		history, _ = w.source.History(player, units.Forever, history)
		counter.add(w.source, player, history)
		seen += int64(len(history))
	}
	for board, size := range counter.sizes {
		if size.plays > 0 {
			plays := size.plays * deliveries / seen
			counter.sizes[board] = boardSize{plays: plays, players: min(plays, size.players*players/sampled)}
		}
	}
	return counter.sizes
}

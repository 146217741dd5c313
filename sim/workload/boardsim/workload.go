// Package boardsim is the leaderboard workload: it joins plays of tracks, the leaderboard designs and the oracle.
//
// Players meet on boards, so the work goes one board at a time, or one track where that is a design's partition.
// The deliveries are first sorted by board, in a scratch file unless they are few. Memory then holds the largest board
// or track, and a few small ones beside it.
package boardsim

import (
	"context"
	"sync"

	"grind/scenarios/config"
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Workload is one scenario. Its Feed has only this worker's players.
type Workload struct {
	*workload.Feed
	source   traffic.Plays       // with every worker's players
	boards   []leaderboard.Board // by number
	variants []*variant
	stored   []*variant

	worker, workers int
	// firstPlayer is the number in source of the Feed's player 0.
	firstPlayer int

	scratch      string // the folder for the plays, if they take more bytes than mostInMemory
	mostInMemory int64
	sampledSizes func() []boardSize
	restoreHeap  func()

	// What Simulate finds.
	names    []string    // by player
	sizes    []boardSize // by board
	plays    *playFile
	arrivals *workload.Arrivals
	log      []logCosts // by age
}

type variant struct {
	config.Variant
	kind leaderboard.Kind
	// wholeTracks is set if its boards share partitions.
	wholeTracks bool
	// onlyAppends is set if all that it stores is a row for each play.
	onlyAppends bool

	ages      []ageStats
	simulated *audit
	// These are nil on the memory store.
	measured *audit
	service  leaderboard.Service
}

// New prepares a workload, which must be closed. Nothing is played yet.
func New(setup workload.Setup) (*Workload, error) {
	source, err := playsOf(setup.Source)
	if err != nil {
		return nil, err
	}
	setup.Source = source
	share := setup.Share()
	w := &Workload{
		Feed: workload.NewFeed(setup.Scenario, share), source: source,
		worker: setup.Worker, workers: max(setup.Workers, 1), firstPlayer: traffic.AsShare(share).First,
		scratch: setup.Scratch, mostInMemory: mostBytesInMemory, restoreHeap: func() {},
		arrivals: workload.NewArrivals(),
	}
	w.Load = w.load
	w.sampledSizes = sync.OnceValue(w.sampleSizes)
	w.log = make([]logCosts, len(w.AgeEnds))
	for board := range source.Boards() {
		w.boards = append(w.boards, source.BoardAt(board))
	}
	for _, spec := range setup.Scenario.Variants {
		v := newVariant(spec, len(w.AgeEnds))
		w.variants = append(w.variants, v)
		if spec.Store != store.Memory {
			w.stored = append(w.stored, v)
		}
	}
	return w, nil
}

func newVariant(spec config.Variant, ages int) *variant {
	kind := leaderboard.KindCalled(spec.Design)
	layout := kind.Tables[0].Layout()
	return &variant{
		Variant: spec, kind: kind, ages: make([]ageStats, ages), simulated: newAudit(),
		wholeTracks: !leaderboard.Has(layout.Partition, leaderboard.ModeField),
		onlyAppends: len(kind.Tables) == 1 && leaderboard.Has(layout.Order, leaderboard.IDField),
	}
}

// Close removes the file of plays.
func (w *Workload) Close() error {
	w.restoreHeap()
	if w.plays == nil {
		return nil
	}
	return w.plays.close()
}

// StoreSpec says what a stored variant asks of its store.
func (w *Workload) StoreSpec(stored int) store.Variant {
	return store.Holding(leaderboard.Schema(w.stored[stored].kind.Tables))
}

// Attach gives some stored variants their store or their service.
func (w *Workload) Attach(backend workload.Backend) {
	for slot, t := range w.Join(backend) {
		v := w.stored[backend.Stored[slot]]
		var rows leaderboard.Store
		if backend.Service != nil {
			v.service = backend.Service.Boards()
		} else {
			rows = backend.Database.(leaderboard.Database).Boards(slot)
			v.service = leaderboard.NewService(v.kind.Design, rows)
		}
		w.attachReads(t, v)
		w.attachWrites(t, v, rows)
	}
}

// Examine returns what the store says that some reads of the open window cost it, and how many they were.
func (w *Workload) Examine(ctx context.Context, stored int) (cost store.ReadCost, reads int64, err error) {
	t := w.Targets[stored]
	cost, err = t.Backend.Database.(leaderboard.Database).ExamineBoards(ctx, t.Slot,
		func(rows leaderboard.Store) (err error) {
			examined := leaderboard.NewService(w.stored[stored].kind.Design, rows)
			reads, err = w.ReadSome(func(about *traffic.Addressed, n int) error {
				_, err := w.read(ctx, examined, about, n)
				return err
			})
			return err
		})
	return cost, reads, err
}

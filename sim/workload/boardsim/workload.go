// Package boardsim is the leaderboard workload: it joins plays of tracks, the leaderboard designs and the oracle.
//
// Players meet on boards, so the work goes one board at a time, or one track where that is a design's partition.
// To sort the deliveries that way it holds them all in memory, at 48 bytes each.
package boardsim

import (
	"context"
	"math"
	"time"

	"grind/scenarios/config"
	"grind/service/leaderboard"
	"grind/service/store"
	"grind/sim/answers"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Workload is one scenario.
type Workload struct {
	*workload.Feed
	source   *traffic.Leaderboards
	boards   [][]leaderboard.Board // by track and mode
	variants []*variant
	stored   []*variant

	// What Simulate finds.
	names    []string
	plays    [][]play // by track, in order of delivery
	arrivals *workload.Arrivals
	log      []logCensus // by age
}

type variant struct {
	config.Variant
	kind leaderboard.Kind
	// wholeTracks is set if its boards share partitions.
	wholeTracks bool

	ages                []ageCensus
	simulated, measured *audit
	service             leaderboard.Service // nil on the memory store
}

// New prepares a resolved scenario. Nothing is played yet.
func New(s *config.Scenario) *Workload {
	source := traffic.NewLeaderboards(s.Traffic, s.Leaderboards, s.Seed)
	w := &Workload{
		Feed: workload.NewFeed(s, source), source: source, boards: make([][]leaderboard.Board, source.Tracks()),
	}
	w.Load = w.load
	for track := range w.boards {
		for mode := range source.Modes() {
			w.boards[track] = append(w.boards[track], source.Board(track, mode))
		}
	}
	for _, spec := range s.Variants {
		v := &variant{Variant: spec, kind: leaderboard.KindCalled(spec.Design), ages: make([]ageCensus, len(w.AgeEnds))}
		v.wholeTracks = !leaderboard.Has(v.kind.Tables[0].Layout().Partition, leaderboard.ModeField)
		w.variants = append(w.variants, v)
		if spec.Store != store.Memory {
			w.stored = append(w.stored, v)
		}
	}
	return w
}

// StoreSpec says what a stored variant asks of its store.
func (w *Workload) StoreSpec(stored int) store.Variant {
	return store.Variant{Tables: w.stored[stored].kind.Tables}
}

// Need counts on the two largest parts of the work being in memory at once.
func (w *Workload) Need(embedded int) workload.Need {
	mostPopular := func(n int) float64 { return 1 / max(math.Log(float64(n))+0.58, 1) } // by Zipf's law
	track := mostPopular(w.source.Tracks() - 1)
	deliveries := w.source.Size()
	board := track * mostPopular(w.source.Modes())
	recounting := 0.07 * board * float64(w.Players()) // nanoseconds, for the bands of the largest board
	return workload.Need{
		MemoryBytes: int64(float64(deliveries) * (100 + 300*track + 1200*board)),
		DiskBytes:   deliveries * (150 + 60*int64(embedded)),
		Time:        time.Duration(float64(deliveries) * (7000*float64(embedded) + recounting)),
	}
}

// Attach gives some stored variants their store.
func (w *Workload) Attach(p workload.Backend) {
	for slot, t := range w.Join(p) {
		v := w.stored[p.Stored[slot]]
		t.Read = func(ctx context.Context, about *traffic.Addressed, n int) (answers.Answer, error) {
			return nil, w.read(ctx, v.service, about, n)
		}
		if p.Service != nil {
			v.service = p.Service.Boards()
			t.DeliverMoment = func(ctx context.Context, player int, moment []traffic.Delivery) error {
				return workload.Send(moment, w.races(), func(d traffic.Delivery) error {
					return v.service.Submit(ctx, w.source.Submission(player, &d.Event))
				})
			}
			continue
		}
		rows := p.Database.Boards(slot)
		v.service = leaderboard.NewService(v.kind.Design, rows)
		t.DeliverMoment = func(ctx context.Context, player int, moment []traffic.Delivery) error {
			return w.deliver(ctx, v, rows, player, moment)
		}
	}
}

func (w *Workload) races() bool { return w.Scenario.Traffic.Races > 0 }

// The kinds of read, of which a run makes equal numbers.
const (
	readTop = iota
	readRank
	readAround
	readPlays
	readSubmission
	kindsOfRead
)

// boardReader is a design on some tables, or a service.
type boardReader interface {
	Page(ctx context.Context, board leaderboard.Board, skip, limit int) ([]leaderboard.Entry, error)
	Around(ctx context.Context, board leaderboard.Board, player string, reach int) ([]leaderboard.Entry, error)
}

func readBoard(ctx context.Context, from boardReader, kind int, board leaderboard.Board, player string) (err error) {
	switch kind {
	case readTop:
		_, err = from.Page(ctx, board, 0, leaderboard.Top)
	case readRank:
		_, err = from.Around(ctx, board, player, 0)
	default:
		_, err = from.Around(ctx, board, player, leaderboard.Reach)
	}
	return err
}

func (w *Workload) read(ctx context.Context, from leaderboard.Service, about *traffic.Addressed, n int) (err error) {
	switch player, kind := w.source.Name(about.Player), n%kindsOfRead; kind {
	case readPlays:
		_, err = from.Plays(ctx, player)
	case readSubmission:
		_, _, err = from.Submission(ctx, about.ID)
	default:
		o := w.source.Outcome(about.Player, &about.Event)
		err = readBoard(ctx, from, kind, w.boards[o.Track][o.Mode], player)
	}
	return err
}

// Examine returns what the store says that some reads of the open window cost it, and how many they were.
func (w *Workload) Examine(ctx context.Context, stored int) (cost store.ReadCost, reads int64, err error) {
	t := w.Targets[stored]
	cost, err = t.Backend.Database.ExamineBoards(ctx, t.Slot, func(rows leaderboard.Store) (err error) {
		examined := leaderboard.NewService(w.stored[stored].kind.Design, rows)
		reads, err = w.ReadSome(func(about *traffic.Addressed, n int) error { return w.read(ctx, examined, about, n) })
		return err
	})
	return cost, reads, err
}

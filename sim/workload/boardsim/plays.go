package boardsim

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// play is what a board needs of a delivery.
type play struct {
	id          uuid.UUID
	at, time    units.Time
	player      int32
	score       int32 // a generated one is under a million
	track, mode int16
}

func (w *Workload) playOf(player int, d *traffic.Delivery) play {
	o := w.source.Outcome(player, &d.Event)
	return play{
		id: d.ID, at: d.At, time: d.Time, player: int32(player), score: int32(o.Score), track: int16(o.Track),
		mode: int16(o.Mode),
	}
}

// comparePlays keeps together those that may race.
func comparePlays(a, b play) int {
	if a.at != b.at {
		return cmp.Compare(a.at, b.at)
	}
	return cmp.Or(cmp.Compare(a.player, b.player), cmp.Compare(a.track, b.track), cmp.Compare(a.mode, b.mode),
		cmp.Compare(a.time, b.time), bytes.Compare(a.id[:], b.id[:]))
}

// overlapping returns how many plays, from the first, are handled at the same time.
func (w *Workload) overlapping(plays []play) int {
	n, first := 1, &plays[0]
	for ; w.races() && n < min(len(plays), workload.MaxRacers); n++ {
		if p := &plays[n]; p.at != first.at || p.player != first.player || p.track != first.track ||
			p.mode != first.mode {
			break
		}
	}
	return n
}

// logCensus is what the log of submissions costs, which is the same under every design.
type logCensus struct{ plays, submission, writes workload.Costs }

// collect sorts every delivery under its track. It counts them first, so as to take no more memory than they need.
func (w *Workload) collect(ctx context.Context) error {
	w.names = make([]string, w.Players())
	w.plays = make([][]play, w.source.Tracks())
	counts := make([]atomic.Int64, len(w.plays))
	arrivals := make([]*workload.Arrivals, workload.Workers())
	logs := make([][]logCensus, workload.Workers())
	for i := range arrivals {
		arrivals[i] = workload.NewArrivals()
		logs[i] = make([]logCensus, len(w.AgeEnds))
	}
	err := workload.EachHistory(ctx, len(arrivals), w.source, units.Forever,
		func(_ context.Context, worker, player int, history []traffic.Delivery) error {
			w.names[player] = w.source.Name(player)
			arrivals[worker].Add(history)
			w.countLog(logs[worker], player, history)
			for i := range history {
				counts[w.source.Outcome(player, &history[i].Event).Track].Add(1)
			}
			return nil
		})
	w.arrivals = workload.NewArrivals()
	w.log = make([]logCensus, len(w.AgeEnds))
	for i := range arrivals {
		w.arrivals.Merge(arrivals[i])
		for age, part := range logs[i] {
			w.log[age].plays.Merge(part.plays)
			w.log[age].submission.Merge(part.submission)
			w.log[age].writes.Merge(part.writes)
		}
	}
	if err != nil {
		return err
	}

	for track := range w.plays {
		w.plays[track] = make([]play, counts[track].Load())
	}
	err = workload.EachHistory(ctx, workload.Workers(), w.source, units.Forever,
		func(_ context.Context, _, player int, history []traffic.Delivery) error {
			for i := range history {
				p := w.playOf(player, &history[i])
				w.plays[p.track][counts[p.track].Add(-1)] = p
			}
			return nil
		})
	if err != nil {
		return err
	}
	return workload.OneByOne(ctx, workload.Workers(), len(w.plays), func(_ context.Context, _, track int) error {
		slices.SortFunc(w.plays[track], comparePlays)
		return nil
	})
}

// submit hands a board the plays that overlap, which take turns at their requests.
func (w *Workload) submit(
	ctx context.Context, design leaderboard.Design, tables leaderboard.Tables, plays []play,
) error {
	score := func(p *play) leaderboard.Score {
		return leaderboard.Score{
			Board: w.boards[p.track][p.mode], Player: w.names[p.player], Points: int64(p.score), ID: p.id,
		}
	}
	if len(plays) == 1 {
		return design.Submit(ctx, tables, score(&plays[0]))
	}
	return workload.Race(plays[0].id, plays[0].at, len(plays), func(racer int, pause func() error) error {
		return design.Submit(ctx, leaderboard.Gated{Tables: tables, Before: pause}, score(&plays[racer]))
	})
}

// deliver makes a player's deliveries of one millisecond on a real store, where they race just as they do in memory.
func (w *Workload) deliver(
	ctx context.Context, v *variant, rows leaderboard.Store, player int, moment []traffic.Delivery,
) error {
	if len(moment) == 1 {
		return v.service.Submit(ctx, w.source.Submission(player, &moment[0].Event))
	}
	plays := make([]play, len(moment))
	for i := range moment {
		if err := leaderboard.Record(ctx, rows, w.source.Submission(player, &moment[i].Event)); err != nil {
			return err
		}
		plays[i] = w.playOf(player, &moment[i])
	}
	for slices.SortFunc(plays, comparePlays); len(plays) > 0; {
		n := w.overlapping(plays)
		if err := w.submit(ctx, v.kind.Design, rows, plays[:n]); err != nil {
			return err
		}
		plays = plays[n:]
	}
	return nil
}

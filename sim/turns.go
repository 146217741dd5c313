package sim

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"grind/sim/load"
	"grind/sim/progress"
)

const (
	// operationTimeout is long enough for a stall to be measured, and not merely counted as a timeout.
	operationTimeout = 30 * time.Second
	// backlogPatience is how long after its end a schedule may take to clear its backlog.
	backlogPatience = 30 * time.Second

	// Rounds are planned between turns, so that a turn which has to go on loses no time to planning. These bound the
	// memory for that. They also bound the turns that are meant to be long.
	longestPlanned, mostPlanned = 30 * time.Second, 200_000
)

// turns has the stored variants play an age's schedule. Each has a clock of its own, which stops during the others'
// turns.
// A turn ends only when it leaves no backlog, so a variant's latencies are those of one unbroken run.
type turns struct {
	*run
	schedule *schedule
	advance  progress.Advance
	// planned has this worker's share of each round that has been planned, or nil once every variant has played it.
	planned []load.Round
	players []*turnPlayer
}

// turnPlayer is one variant's progress through the schedule.
type turnPlayer struct {
	stored int
	name   string
	record *timingRecord
	// played counts this worker's rounds. Other workers have played from playedByAll to playedByAny.
	played, playedByAll, playedByAny int
	// unpooled has, among workers, the tallies of the rounds from playedByAll on.
	unpooled []*load.Tally
}

// takeTurns lets a different variant go first in each round.
// One whose turn has gone on waits for the others to catch up.
func (r *run) takeTurns(ctx context.Context, age int, advance progress.Advance) error {
	t := &turns{run: r, schedule: newSchedule(r.scenario.Measure, r.team != nil), advance: advance}
	for i, v := range r.stored {
		p := &turnPlayer{stored: i, name: v.Name, record: newTimingRecord(&v.Ages[age], r.scenario.Measure)}
		defer p.record.summarise()
		t.players = append(t.players, p)
	}
	for n, leader := 0, 0; n < len(t.schedule.rounds); leader++ {
		for position := range t.players {
			if p := t.players[(leader+position)%len(t.players)]; p.playedByAll == n {
				if err := t.take(ctx, p); err != nil {
					return err
				}
			}
		}
		slowest := slices.MinFunc(t.players, func(a, b *turnPlayer) int {
			return cmp.Compare(a.playedByAll, b.playedByAll)
		})
		clear(t.planned[n:slowest.playedByAll])
		n = slowest.playedByAll
	}
	return nil
}

// intendedEnd is the round before which a variant's next turn ends, unless it has a backlog then.
func (t *turns) intendedEnd(p *turnPlayer) int {
	switch {
	case p.playedByAny == len(t.schedule.rounds):
		return p.playedByAny
	// A lone variant has nobody to give way to. Workers cannot confer while they send, so each judges for itself
	// whether its backlog has cleared: the end of a turn may lack part of the rate, and there should be few.
	case len(t.players) == 1, t.team != nil:
		return t.furthestPlanned(p.playedByAny)
	}
	return p.playedByAny + 1
}

func (t *turns) furthestPlanned(from int) int {
	return t.schedule.reach(from, longestPlanned, mostPlanned*int64(t.workers()))
}

// planUpTo plans every round before one.
func (t *turns) planUpTo(ctx context.Context, end int) error {
	for n := len(t.planned); n < end; n++ {
		size := t.schedule.rounds[n].size
		writes := int64(t.scenario.Measure.WritesAmong(int(size)))
		round, err := t.workload.NextRound(ctx, int(t.portion(size, int64(n))), int(t.portion(writes, int64(n))))
		if err != nil {
			return err
		}
		t.planned = append(t.planned, round)
	}
	return nil
}

func (t *turns) turnAt(n int, p *turnPlayer) load.Turn {
	turn := t.planned[n](p.stored)
	if t.around != nil {
		return t.around(p.name, turn)
	}
	return turn
}

// partAt spaces the workers' operations out among each other's.
func (t *turns) partAt(n int, plan load.Plan) load.Part {
	round := t.schedule.rounds[n]
	workers := int64(t.workers())
	first := round.first + t.firstOfPortion(int64(n))
	return load.Part{
		Plan: plan, From: round.from, To: round.to,
		Due: func(op int) time.Duration { return t.schedule.due(first + int64(op)*workers) },
	}
}

// take has all the workers play one turn of a variant at once.
func (t *turns) take(ctx context.Context, p *turnPlayer) error {
	rounds, err := t.prepare(ctx, p)
	if err != nil {
		return err
	}
	if len(rounds) > 0 {
		rounds[0].Begin(ctx)
	}
	rounds, began, err := t.play(ctx, p, rounds)
	end := turnEnd{Played: p.played, Began: began}
	for _, round := range rounds {
		requests, unfinished := round.Finish(ctx)
		end.UntimedWrites += requests
		if err = cmp.Or(ctx.Err(), err, unfinished); err != nil {
			break
		}
	}
	if err != nil {
		return err
	}
	return t.poolTurn(ctx, p, end)
}

// prepare returns the rounds that a turn is meant to have, and plans those that it may have to go on to.
func (t *turns) prepare(ctx context.Context, p *turnPlayer) (rounds []load.Turn, _ error) {
	end := t.intendedEnd(p)
	if err := t.planUpTo(ctx, t.furthestPlanned(end-1)); err != nil {
		return nil, err
	}
	for n := p.played; n < end; n++ {
		round := t.turnAt(n, p)
		if err := round.Rehearse(ctx); err != nil {
			return nil, err
		}
		rounds = append(rounds, round)
	}
	return rounds, nil
}

// play sends some rounds, and then more for as long as there is a backlog. It returns them all, and when it began.
func (t *turns) play(ctx context.Context, p *turnPlayer, rounds []load.Turn) (_ []load.Turn, began time.Time, _ error) {
	scheduled, finished := t.schedule.rounds, p.played
	limits := load.Limits{
		Workers: int(t.scenario.Measure.Workers), Timeout: operationTimeout,
		GiveUpAt: scheduled[len(scheduled)-1].to + backlogPatience,
	}
	sender := load.NewSender(ctx, t.Clock, limits, func(tally *load.Tally) {
		t.finishRound(p, finished, tally)
		finished++
	})
	defer sender.Close()
	runtime.GC() // no variant pays for another's garbage
	if err := t.waitForTeam(ctx, "turn"); err != nil {
		return rounds, began, err
	}
	began = sender.Start(scheduled[p.playedByAll].from)
	for i := 0; i < len(rounds) && ctx.Err() == nil; i++ {
		sender.Send(t.partAt(p.played, rounds[i]))
		p.played++
		if i+1 < len(rounds) || p.played == len(scheduled) || sender.TryBreak() {
			continue
		}
		if err := t.planUpTo(ctx, p.played+1); err != nil {
			return rounds, began, err
		}
		rounds = append(rounds, t.turnAt(p.played, p))
	}
	return rounds, began, nil
}

// finishRound is lent this worker's tally of a round, perhaps while the turn goes on.
func (t *turns) finishRound(p *turnPlayer, n int, tally *load.Tally) {
	t.advance(t.schedule.rounds[n].size)
	if t.team == nil {
		t.noteRound(p, n, tally)
		return
	}
	kept := load.NewTally()
	kept.Merge(tally)
	p.unpooled = append(p.unpooled, kept)
}

func (t *turns) noteRound(p *turnPlayer, n int, tally *load.Tally) {
	t.Progress.Live.Timed(p.name, t.schedule.rounds[n].rate, tally)
	p.record.addRound(t.schedule.rounds[n], tally)
}

// turnEnd is where one worker's turn ended.
type turnEnd struct {
	Played        int
	UntimedWrites int64
	Began         time.Time
}

// poolTurn tells every worker how far the others have come, and gives the leader each round that all have now played.
func (t *turns) poolTurn(ctx context.Context, p *turnPlayer, mine turnEnd) error {
	all, err := pool(ctx, t.member, "turn over", mine, func(all []turnEnd) ([]turnEnd, error) { return all, nil })
	if err != nil {
		return err
	}
	pooled := p.playedByAll
	p.playedByAll = p.played
	var starts []time.Time
	for _, end := range all {
		starts = append(starts, end.Began)
		p.playedByAll = min(p.playedByAll, end.Played)
		p.playedByAny = max(p.playedByAny, end.Played)
		p.record.figures.Load.UntimedWrites += end.UntimedWrites
	}
	t.noteStarts(starts, t.schedule.rounds[p.playedByAny-1].to-t.schedule.rounds[pooled].from)
	for n := pooled; n < p.playedByAll && t.team != nil; n++ {
		err := gather(ctx, t.member, "played", p.unpooled[0], func(tallies []*load.Tally) error {
			t.noteRound(p, n, joinTallies(tallies))
			return nil
		})
		if err != nil {
			return err
		}
		p.unpooled = slices.Delete(p.unpooled, 0, 1)
	}
	return nil
}

package sim

import (
	"context"
	"errors"
	"slices"
	"time"

	"grind/sim/load"
	"grind/sim/wire"
)

// Team is the processes that share a run. Each plays the whole loop for a range of the players, and they meet wherever
// one must not get ahead. The first, the leader, also makes the keyspaces, and its result is that of them all.
type Team interface {
	// Barrier returns to every worker at once, when all have called it.
	// The leader has lead turn their messages into the answer for all.
	Barrier(ctx context.Context, about string, message []byte, lead func(all [][]byte) ([]byte, error)) ([]byte, error)
	// Fail comes before any clean-up.
	Fail(cause error)
	// Creating comes before anything is made on a server, and Dropped after an attempt to remove it all.
	Creating() error
	Dropped(err error)
}

// Worker is one process's part in a run that a team shares.
type Worker struct {
	Team Team
	// Index, from 0, is its number among Count workers.
	Index, Count int
	// Dataset is the name that the team has in common.
	Dataset string
	// Files says where each file that a store's URL names is to be found.
	Files map[string]string
}

// AsWorker returns options for playing one worker's share of a run.
func (o Options) AsWorker(w Worker) Options {
	o.member = member{team: w.Team, index: w.Index, others: w.Count - 1, teamDataset: w.Dataset, files: w.Files}
	return o
}

// member is a process's part in a run. The zero value is alone in it.
type member struct {
	team          Team // which is not embedded, or Options would offer its methods
	index, others int
	// teamDataset and files are as in Worker.
	teamDataset string
	files       map[string]string
}

func (m member) workers() int { return 1 + m.others }
func (m member) leads() bool  { return m.index == 0 }

// portion is this worker's share of so many operations. What is left over goes to different workers in different
// rounds.
func (m member) portion(operations, round int64) int64 {
	return (operations + (int64(m.index)+round)%int64(m.workers())) / int64(m.workers())
}

// firstOfPortion is the first operation of that share. The next is as many operations later as there are workers.
func (m member) firstOfPortion(round int64) int64 {
	return int64(m.others) - (int64(m.index)+round)%int64(m.workers())
}

// pace spaces the workers' operations out among each other's.
func (m member) pace(config load.Config) load.Config {
	config.Delay = time.Duration(float64(m.index) / config.Rate * float64(time.Second))
	config.Rate /= float64(m.workers())
	return config
}

// pool gives the leader every worker's message, and every worker what the leader makes of them.
func pool[Message, Answer any](
	ctx context.Context, m member, about string, mine Message, lead func(all []Message) (Answer, error),
) (answer Answer, err error) {
	if m.team == nil {
		return lead([]Message{mine})
	}
	text, err := wire.Encode(mine)
	if err == nil {
		text, err = m.team.Barrier(ctx, about, text, func(texts [][]byte) ([]byte, error) {
			all := make([]Message, len(texts))
			for i := range texts {
				if err := wire.Decode(texts[i], &all[i]); err != nil {
					return nil, err
				}
			}
			led, err := lead(all)
			if err != nil {
				return nil, err
			}
			return wire.Encode(led)
		})
	}
	if err == nil {
		err = wire.Decode(text, &answer)
	}
	return answer, err
}

// gather is pool with no answer.
func gather[Message any](
	ctx context.Context, m member, about string, mine Message, lead func(all []Message) error,
) error {
	_, err := pool(ctx, m, about, mine, func(all []Message) (bool, error) { return true, lead(all) })
	return err
}

// pieceBytes is how much of a long message is sent at a time. A team may carry no more than a megabyte at once.
const pieceBytes = 512 << 10

// gatherLong is gather for bytes of any length.
func gatherLong(ctx context.Context, m member, about string, mine []byte, lead func(all [][]byte) error) error {
	type piece struct {
		Bytes   []byte
		HasMore bool
	}
	joined := make([][]byte, m.workers())
	for anyHasMore := true; anyHasMore; {
		n := min(len(mine), pieceBytes)
		var err error
		anyHasMore, err = pool(ctx, m, about, piece{mine[:n], n < len(mine)}, func(all []piece) (bool, error) {
			for worker, p := range all {
				joined[worker] = append(joined[worker], p.Bytes...)
			}
			if slices.ContainsFunc(all, func(p piece) bool { return p.HasMore }) {
				return true, nil
			}
			return false, lead(joined)
		})
		if err != nil {
			return err
		}
		mine = mine[n:]
	}
	return nil
}

// waitForTeam returns once every worker has come this far.
func (m member) waitForTeam(ctx context.Context, about string) error {
	return gather(ctx, m, about, true, func([]bool) error { return nil })
}

const outOfStep = "the workers began a turn more than a tenth of it apart, so the store met less than the whole " +
	"rate; or else their clocks differ."

// noteStarts notes how far apart the workers began something that was planned to take so long.
func (r *run) noteStarts(starts []time.Time, planned time.Duration) {
	w := r.result.Workers
	if w == nil {
		return
	}
	spread := slices.MaxFunc(starts, time.Time.Compare).Sub(slices.MinFunc(starts, time.Time.Compare))
	w.StartSpread = max(w.StartSpread, spread.Seconds()*1000)
	if spread > planned/10 && !slices.Contains(r.result.Notes, outOfStep) {
		r.result.Notes = append(r.result.Notes, outOfStep)
	}
}

// joinTallies returns the samples of workers who ran side by side.
func joinTallies(all []*load.Tally) *load.Tally {
	for _, other := range all[1:] {
		all[0].Join(other)
	}
	return all[0]
}

// createTogether has the leader make the stores, and the other workers then open them.
func (r *run) createTogether(ctx context.Context) error {
	if r.team == nil {
		return r.createStores(ctx)
	}
	if !r.leads() {
		if err := r.waitForTeam(ctx, "stores"); err != nil {
			return err
		}
		return r.createStores(ctx)
	}
	if err := r.team.Creating(); err != nil {
		return err
	}
	if err := r.createStores(ctx); err != nil {
		return err
	}
	return r.waitForTeam(ctx, "stores")
}

// leave cleans up after a run that ended with an error, or with none. After a run that went well only the leader drops
// the namespaces, and otherwise every worker does.
func (r *run) leave(ctx context.Context, failure error) error {
	if r.team == nil {
		return errors.Join(failure, r.close())
	}
	if failure != nil && ctx.Err() == nil {
		r.team.Fail(failure)
	}
	if !r.leads() && failure == nil {
		for _, b := range r.backends {
			b.stays = true
		}
		return r.close()
	}
	unreached := slices.ContainsFunc(r.servers(), func(c *serverConnection) bool { return c.server == nil })
	dropsAll := r.workload != nil && (r.leads() || !unreached)
	left := r.close()
	if dropsAll {
		r.team.Dropped(left)
	}
	return errors.Join(failure, left)
}

package valkey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	driver "github.com/valkey-io/valkey-go"
	"golang.org/x/sync/errgroup"

	"grind/service/leaderboard"
)

const (
	// commandsInPipeline stays under the 2,000 from which the driver opens another connection.
	commandsInPipeline = 1000
	// pipelinesInFlight keeps the server busy while the next is put together.
	pipelinesInFlight = 2
	// membersInCommand bounds a ZADD of many players of one board.
	membersInCommand = 200
)

// boardBatch loads by pipelines. The first that fails ends its context.
type boardBatch struct {
	server  *Server
	ctx     context.Context
	sending *errgroup.Group

	pending []driver.Completed
	waiting int64 // about the bytes that those will take
	// scores is a ZADD that is still taking players, who come board by board.
	scores []string
	board  leaderboard.Board
	space  *keySpace
}

// NewBoardBatch starts a batch, whose commands have all been applied once it is closed.
func (s *Server) NewBoardBatch(ctx context.Context) leaderboard.Batch {
	b := &boardBatch{server: s}
	b.sending, b.ctx = errgroup.WithContext(ctx)
	b.sending.SetLimit(pipelinesInFlight)
	return b
}

func (b *boardBatch) AddSubmission(s leaderboard.Submission) error {
	encoded := encode(&s)
	for _, space := range b.server.spaces {
		if err := b.queue(space.putSubmission(&s, encoded), 1); err != nil {
			return err
		}
		if err := b.queue(space.putPlay(&s, encoded), 1); err != nil {
			return err
		}
	}
	return nil
}

func (b *boardBatch) AddRow(variant int, table leaderboard.Table, row leaderboard.Row, deleted bool) error {
	if table != leaderboard.Ranked || deleted {
		return errNoTables
	}
	space := b.server.spaces[variant]
	command := space.keepBest(row.Board, row.Player, row.Score)
	if space == b.space && row.Board == b.board && len(b.scores) < 2*membersInCommand {
		b.scores = append(b.scores, command[len(command)-2:]...)
		return nil
	}
	err := b.queueScores()
	b.scores, b.board, b.space = command, row.Board, space
	return err
}

func (b *boardBatch) queueScores() error {
	if b.scores == nil {
		return nil
	}
	return b.queue(b.scores, len(b.scores)/2-1)
}

// queue takes a command that adds so many keys or members.
func (b *boardBatch) queue(words []string, added int) error {
	if b.ctx.Err() != nil {
		return context.Cause(b.ctx)
	}
	if err := b.server.makeRoom(b.ctx, sizeOf(words)+(added-1)*keyOverhead); err != nil {
		return err
	}
	b.pending = append(b.pending, b.server.command(words...))
	// What waits here is not yet in the server's memory, so a small server is sent less at a time.
	b.waiting += int64(sizeOf(words) + added*keyOverhead)
	if len(b.pending) == commandsInPipeline || b.server.room.isMuch(b.waiting) {
		b.send()
	}
	return nil
}

func (b *boardBatch) send() {
	commands := slices.Clone(b.pending)
	b.pending, b.waiting = b.pending[:0], 0
	b.sending.Go(func() error {
		for _, reply := range b.server.client.DoMulti(b.ctx, commands...) {
			if err := reply.Error(); err != nil {
				return fmt.Errorf("loading %s: %w", b.server.title, err)
			}
		}
		return nil
	})
}

func (b *boardBatch) Close() error {
	err := b.queueScores()
	if err == nil && len(b.pending) > 0 {
		b.send()
	}
	return cmp.Or(b.sending.Wait(), err)
}

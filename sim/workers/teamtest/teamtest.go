// Package teamtest plays a run on a team of goroutines, which stand in for the pods of a Job.
package teamtest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"grind/reports/result"
	"grind/scenarios"
	"grind/service/store"
	"grind/sim"
	"grind/sim/workers/assignment"
)

// Team is how a run is shared.
type Team struct {
	Workers int
	Options sim.Options
	// Overhear, if it is set, is shown each message that the leader is sent.
	Overhear func(about string, message []byte)
}

// Run sends the scenario to each worker as a Job would, and returns the leader's result.
func (team Team) Run(t testing.TB, s *scenarios.Scenario) (*result.Result, error) {
	assigned, err := Assign(t, s, team.Workers)
	if err != nil {
		return nil, err
	}
	var up, down []chan []byte
	sent := make([]*scenarios.Scenario, team.Workers)
	for i := range team.Workers {
		up = append(up, make(chan []byte, 1))
		down = append(down, make(chan []byte, 1))
		if sent[i], err = assigned.Unpack(); err != nil {
			return nil, err
		}
	}
	results := make([]*result.Result, team.Workers)
	group, ctx := errgroup.WithContext(t.Context())
	for i := range team.Workers {
		group.Go(func() (err error) {
			worker := assigned.Worker(&member{index: i, up: up, down: down, overhear: team.Overhear}, i)
			results[i], err = sim.Run(ctx, sent[i], team.Options.AsWorker(worker))
			return err
		})
	}
	err = group.Wait()
	return results[0], err
}

// Assign packs a scenario into a folder, and reads it back as a pod would.
func Assign(t testing.TB, s *scenarios.Scenario, workers int) (assignment.Assignment, error) {
	files, err := assignment.Pack(s, assignment.Terms{Dataset: store.NewName(time.Now()), Workers: workers})
	dir := t.TempDir()
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	if err != nil {
		return assignment.Assignment{}, err
	}
	return assignment.Read(dir)
}

// member is one goroutine's view of the team. Messages go up to the leader, and its answers come down.
type member struct {
	index    int
	up, down []chan []byte
	overhear func(about string, message []byte)
}

func (*member) Fail(error)      {}
func (*member) Creating() error { return nil }
func (*member) Dropped(error)   {}

func (m *member) Barrier(
	ctx context.Context, about string, message []byte, lead func([][]byte) ([]byte, error),
) ([]byte, error) {
	m.up[m.index] <- message
	if m.index > 0 {
		return receive(ctx, m.down[m.index])
	}
	var all [][]byte
	for _, up := range m.up {
		heard, err := receive(ctx, up)
		if err != nil {
			return nil, err
		}
		if m.overhear != nil {
			m.overhear(about, heard)
		}
		all = append(all, heard)
	}
	answer, err := lead(all)
	if err != nil {
		return nil, err
	}
	for _, down := range m.down[1:] {
		down <- answer
	}
	return answer, nil
}

func receive(ctx context.Context, from <-chan []byte) ([]byte, error) {
	select {
	case message := <-from:
		return message, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

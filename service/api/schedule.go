package api

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"grind/service/xp"
	"grind/units"
)

// schedule is the service's clock, and the list of whom the XP design's job must visit. The list is in memory: a
// player whom a restart drops from it has a right answer at a higher cost, until the job after their next grant.
//
// In simulation each player has a clock of their own, which callers move forward, and a player's runs of the job are
// made when their clock passes them. Players can then be played at any pace, and in any order.
type schedule struct {
	*Config
	roller           xp.Roller // nil without a job
	visits, failures atomic.Int64

	mu      sync.Mutex
	players map[string]*agenda
	latest  units.Time // reading of the real clock
	// earliest is no later than any run that is on the list or under way.
	earliest units.Time
}

type agenda struct {
	clock    units.Time
	recalled bool         // from the store, where it may have got to before a restart
	due      []units.Time // earliest first
}

func newSchedule(config *Config) *schedule {
	s := &schedule{Config: config, players: map[string]*agenda{}, latest: units.Beginning, earliest: units.Forever}
	s.roller, _ = config.XP.(xp.Roller)
	return s
}

// now never goes back, which rollup-safe relies on.
func (s *schedule) now() units.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = max(s.latest, units.TimeOf(s.Now()))
	return s.latest
}

// agendaOf needs the lock.
func (s *schedule) agendaOf(player string) *agenda {
	if s.players[player] == nil {
		s.players[player] = &agenda{clock: units.Beginning}
	}
	return s.players[player]
}

// clockAt returns the clock of a request for a player. In simulation it first moves that clock up to the time asked
// for, or else the real one, and runs the job as often as that calls for.
func (s *schedule) clockAt(ctx context.Context, player string, asked *units.Time) (xp.Clock, error) {
	if !s.Info.Simulation {
		return s.now, nil
	}
	if asked == nil {
		asked = new(s.now())
	}
	s.mu.Lock()
	a := s.agendaOf(player)
	recalled, reached := a.recalled, *asked
	s.mu.Unlock()
	if !recalled && s.Info.Skew > 0 { // as in any design that keeps checkpoints
		err := s.Account(player, nil).Checkpoints(ctx, func(newest xp.Checkpoint) bool {
			reached = max(reached, newest.At.Add(s.Info.Grace))
			return false
		})
		if err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	a.clock, a.recalled = max(a.clock, reached), true
	s.mu.Unlock()
	clock := func() units.Time {
		s.mu.Lock()
		defer s.mu.Unlock()
		return a.clock
	}
	return clock, s.catchUp(ctx, player, clock)
}

// enlist follows every attempt to write a grant, since one that failed may have landed.
func (s *schedule) enlist(player string, grant xp.Grant, now units.Time) {
	if s.roller != nil {
		s.list(player, s.roller.RollDue(grant, now))
	}
}

func (s *schedule) list(player string, due units.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.agendaOf(player)
	if i, listed := slices.BinarySearch(a.due, due); !listed {
		a.due = slices.Insert(a.due, i, due)
		s.earliest = min(s.earliest, due)
	}
}

// take returns a player's first run that is due, and takes it off the list.
func (s *schedule) take(player string, now units.Time) (due units.Time, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.players[player]
	found = a != nil && len(a.due) > 0 && a.due[0] <= now
	if found {
		due, a.due = a.due[0], a.due[1:]
		if len(a.due) == 0 && !s.Info.Simulation {
			delete(s.players, player)
		}
	}
	return due, found
}

func (s *schedule) catchUp(ctx context.Context, player string, clock xp.Clock) error {
	for {
		due, found := s.take(player, clock())
		if !found {
			return nil
		}
		if err := s.Writing(func() error { return s.roller.Roll(ctx, s.Account(player, clock), due) }); err != nil {
			s.failures.Add(1)
			s.list(player, due)
			return err
		}
		s.visits.Add(1)
	}
}

// run looks at the list every second until ctx ends.
func (s *schedule) run(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if err := s.runDue(ctx); err != nil && ctx.Err() == nil {
				s.Log.Printf("the rollup job will try again: %v", err)
			}
		}
	}
}

func (s *schedule) runDue(ctx context.Context) (err error) {
	if s.lag() == 0 {
		return nil
	}
	for _, player := range s.waiting(s.now()) {
		if failure := s.catchUp(ctx, player, s.now); failure != nil {
			err = failure // and one player's trouble does not hold the others up
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.earliest = units.Forever
	for _, a := range s.players {
		s.earliest = min(s.earliest, a.due[0])
	}
	return err
}

func (s *schedule) waiting(now units.Time) (players []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for player, a := range s.players {
		if a.due[0] <= now {
			players = append(players, player)
		}
	}
	return players
}

// lag is how long ago the oldest unfinished run was due. In simulation no run ever waits.
func (s *schedule) lag() units.Duration {
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Info.Simulation {
		return 0
	}
	return max(now.Sub(s.earliest), 0)
}

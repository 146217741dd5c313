package sim

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim/answers"
	"grind/sim/load"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// These tests run in synctest's virtual time.

var scheduleSeeds = flag.Int("schedule-seeds", 40, "how many random timings to compare with the queue model")

type sleepClock struct{}

func (sleepClock) Now() time.Time { return time.Now() }

func (sleepClock) WaitUntil(t time.Time) time.Time {
	time.Sleep(time.Until(t))
	return time.Now()
}

// queueServer serves requests in the order that they come, a few at a time. One request freezes it for a while.
type queueServer struct {
	cores         int
	service       time.Duration
	stallsAt      int // the request's number
	stall         time.Duration
	slowAt        int // a request that is slow, and holds up no other
	slow          time.Duration
	mu            sync.Mutex
	freeAt        []time.Time
	requests      int
	frozenUntil   time.Time
	noteRequestIn func()
}

// admit returns when a request that arrives now will be answered.
func (s *queueServer) admit(now time.Time) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.freeAt == nil {
		s.freeAt = make([]time.Time, s.cores)
	}
	s.requests++
	if s.requests == s.slowAt {
		return now.Add(s.slow)
	}
	core := slices.Index(s.freeAt, slices.MinFunc(s.freeAt, time.Time.Compare))
	begins := slices.MaxFunc([]time.Time{now, s.freeAt[core], s.frozenUntil}, time.Time.Compare)
	if s.requests == s.stallsAt {
		s.frozenUntil = begins.Add(s.stall)
		begins = s.frozenUntil
	}
	s.freeAt[core] = begins.Add(s.service)
	return s.freeAt[core]
}

func (s *queueServer) fresh() *queueServer {
	return &queueServer{cores: s.cores, service: s.service, stallsAt: s.stallsAt, stall: s.stall}
}

// serversWorkload has a server for each variant, and only reads.
type serversWorkload struct {
	workload.Workload
	servers []*queueServer
}

func (w serversWorkload) NextRound(_ context.Context, operations, _ int) (load.Round, error) {
	return func(stored int) load.Turn {
		read := func(context.Context, *traffic.Addressed, int) (answers.Answer, error) {
			server := w.servers[stored]
			if server.noteRequestIn != nil {
				server.noteRequestIn()
			}
			time.Sleep(time.Until(server.admit(time.Now())))
			return nil, nil
		}
		return workload.Turn{
			Target: &workload.Target{Read: read}, Operations: operations,
			Subject: func(workload.Step) (*traffic.Addressed, int) { return nil, 0 },
		}.Ready()
	}, nil
}

// chanTeam is one worker's place in a team of goroutines.
type chanTeam struct {
	Team
	index    int
	up, down []chan []byte
}

func (c chanTeam) Barrier(
	_ context.Context, _ string, message []byte, lead func([][]byte) ([]byte, error),
) ([]byte, error) {
	c.up[c.index] <- message
	if c.index == 0 {
		var all [][]byte
		for _, up := range c.up {
			all = append(all, <-up)
		}
		answer, err := lead(all)
		if err != nil {
			panic(err)
		}
		for _, down := range c.down {
			down <- answer
		}
	}
	return <-c.down[c.index], nil
}

// timeServers takes a variant for each server through one age, in so many processes.
func timeServers(t *testing.T, m config.Measure, processes int, servers ...*queueServer) (figures []result.Age) {
	synctest.Test(t, func(t *testing.T) {
		var seat chanTeam
		for range processes {
			seat.up = append(seat.up, make(chan []byte, 1))
			seat.down = append(seat.down, make(chan []byte, 1))
		}
		var group errgroup.Group
		runs := make([]*run, processes)
		for seat.index = range runs {
			r := &run{
				runEnv: &runEnv{scenario: &scenarios.Scenario{Measure: m}, workload: serversWorkload{servers: servers}},
				result: &result.Result{},
			}
			r.Clock, runs[seat.index] = sleepClock{}, r
			if processes > 1 {
				r.member = member{team: seat, index: seat.index, others: processes - 1}
			}
			for range servers {
				r.stored = append(r.stored, &result.Variant{Ages: make([]result.Age, 1)})
			}
			group.Go(func() error { return r.takeTurns(t.Context(), 0, func(int64) {}) })
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		for _, v := range runs[0].stored {
			figures = append(figures, v.Ages[0])
		}
	})
	return figures
}

// modelLatencies is the simple model: every request of one unbroken schedule goes to the server when it is due.
// It returns them in milliseconds, sorted.
func modelLatencies(m config.Measure, server *queueServer) (latencies []float64) {
	const step = 20 * time.Microsecond
	owed, start := 1.0, time.Unix(1, 0)
	for at := time.Duration(0); at < m.Duration.Std(); at += step {
		rate := float64(m.Rate)
		for _, spike := range m.Spikes {
			if at >= spike.At.Std() && at < (spike.At+spike.Lasts).Std() {
				rate += float64(m.Rate) * (spike.Times - 1)
			}
		}
		if m.Ramp != nil {
			rate *= m.Ramp.From + (m.Ramp.To-m.Ramp.From)*float64(at)/float64(m.Duration.Std())
		}
		for owed += rate * step.Seconds(); owed > 1; owed-- {
			due := start.Add(at + step - time.Duration((owed-1)/rate*float64(time.Second)))
			latencies = append(latencies, server.admit(due).Sub(due).Seconds()*1000)
		}
	}
	latencies = latencies[:len(latencies)-1] // whose share of the time is not whole
	slices.Sort(latencies)
	return latencies
}

func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func randomMeasure(random *rand.Rand) config.Measure {
	m := config.Measure{
		Rate: units.Count(logUniform(random, 40, 1500)), Duration: units.Duration(logUniform(random, 1000, 12_000)),
		Workers: []units.Count{8, 64, 500}[random.IntN(3)], ReadsPerWrite: 3,
	}
	for range random.IntN(3) {
		at := units.Duration(random.Int64N(int64(m.Duration)))
		m.Spikes = append(m.Spikes, traffic.Spike{
			At: at, Lasts: units.Duration(logUniform(random, 30, 1000)), Times: logUniform(random, 2, 8),
		})
	}
	if random.IntN(4) == 0 {
		m.Ramp = &traffic.Ramp{From: random.Float64(), To: 1 + random.Float64()/2}
	}
	return m
}

func TestLatenciesAreThoseOfOneUnbrokenSchedule(t *testing.T) {
	for seed := range uint64(*scheduleSeeds) {
		random := rand.New(rand.NewPCG(seed, 14))
		m := randomMeasure(random)
		processes := []int{1, 1, 1, 3}[random.IntN(4)]
		var servers []*queueServer
		for range 1 + random.IntN(4) {
			server := &queueServer{cores: 1 << random.IntN(4)}
			busy := logUniform(random, 0.02, 0.9)
			server.service = seconds(min(busy*float64(server.cores)/float64(m.Rate), 0.05))
			if random.IntN(4) > 0 {
				server.stallsAt = 1 + random.IntN(int(timedOperations(m)))
				server.stall = seconds(logUniform(random, 0.1, 20))
			}
			servers = append(servers, server)
		}
		for i, got := range timeServers(t, m, processes, servers...) {
			want := modelLatencies(m, servers[i].fresh())
			for _, figure := range []struct {
				name      string
				got, want float64
			}{
				{"count", float64(got.Read.Count), float64(len(want))},
				{"p50", got.Read.Latency.P50, want[int(0.5*float64(len(want))+0.5)-1]},
				{"p99", got.Read.Latency.P99, want[int(0.99*float64(len(want))+0.5)-1]},
			} {
				if math.Abs(figure.got/figure.want-1) > 0.05 {
					t.Errorf("seed %d, variant %d of %d, %d processes: %s is %.4g, and the model's is %.4g\n%+v\n%+v",
						seed, i+1, len(servers), processes, figure.name, figure.got, figure.want, m, servers[i].fresh())
				}
			}
		}
	}
}

func steady(rate units.Count, duration units.Duration, workers units.Count) config.Measure {
	return config.Measure{Rate: rate, Duration: duration, Workers: workers, ReadsPerWrite: 3}
}

func TestAStallIsSeenWhereverInARoundItBeginsAndIsNamed(t *testing.T) {
	// with a round's last request answered, or in flight
	for _, service := range []time.Duration{time.Millisecond, 12 * time.Millisecond} {
		for request := 148; request <= 152; request++ {
			stalled := &queueServer{cores: 16, service: service, stallsAt: request, stall: 200 * time.Millisecond}
			figures := timeServers(t, steady(200, 2*units.Second, 64), 1, stalled,
				&queueServer{cores: 16, service: service})
			want := modelLatencies(steady(200, 2*units.Second, 64), stalled.fresh())
			if got := figures[0].Read.Latency.P95; math.Abs(got/want[379]-1) > 0.01 {
				t.Errorf("from request %d of %s each: p95 is %g ms, want %g", request, service, got, want[379])
			}
			stalls := figures[0].Load.Stalls
			if len(stalls) != 1 || math.Abs(stalls[0].At-float64(request-1)/200) > 0.015 ||
				math.Abs(stalls[0].Seconds-0.2) > 0.015 {
				t.Errorf("from request %d of %s each: the stalls are %+v", request, service, stalls)
			}
			if sound := figures[1]; sound.Load.Stalls != nil || sound.Read.Latency.Max > 1.01*service.Seconds()*1000 {
				t.Errorf("the other variant has the stalls %+v and a slowest read of %g ms", sound.Load.Stalls,
					sound.Read.Latency.Max)
			}
		}
	}
}

func TestASlightOverloadBuildsUp(t *testing.T) {
	m := steady(1000, 5*units.Second, 500)
	for _, cores := range []int{1, 8} {
		overloaded := &queueServer{cores: cores, service: time.Duration(cores) * 1020 * time.Microsecond}
		got := timeServers(t, m, 1, overloaded, overloaded.fresh())[0].Read.Latency.P50
		if want := modelLatencies(m, overloaded.fresh())[2500]; math.Abs(got/want-1) > 0.05 {
			t.Errorf("on %d cores the median is %g ms, want %g", cores, got, want)
		}
	}
}

func TestOneSlowRequestDelaysNoOther(t *testing.T) {
	for _, request := range []int{100, 248, 249} {
		server := &queueServer{cores: 16, service: 3 * time.Millisecond, slowAt: request, slow: time.Second}
		figures := timeServers(t, steady(1000, 2*units.Second, 64), 1, server, server.fresh())[0]
		if latency := figures.Read.Latency; latency.P999 > 3.01 || latency.Max < 1000 || figures.Load.Stalls != nil {
			t.Errorf("with request %d slow, p99.9 is %g ms and the slowest %g; stalls: %v", request, latency.P999,
				latency.Max, figures.Load.Stalls)
		}
	}
}

func TestVariantsTakeTurnsThoughNeitherIsEverIdle(t *testing.T) {
	for service, fewest := range map[time.Duration]int{
		100 * time.Microsecond: 16, 4 * time.Millisecond: 16, 18 * time.Millisecond: 4,
	} {
		var mu sync.Mutex
		var order []int
		servers := make([]*queueServer, 2)
		for i := range servers {
			servers[i] = &queueServer{cores: 64, service: service, noteRequestIn: func() {
				mu.Lock()
				defer mu.Unlock()
				order = append(order, i)
			}}
		}
		figures := timeServers(t, steady(1000, 4*units.Second, 64), 1, servers...)
		if changes := len(slices.Compact(order)) - 1; changes < fewest || len(figures[0].Read.Rounds) != 16 ||
			figures[0].Load.Behind != "" {
			t.Errorf("at %s a request the turn passed %d times in %d rounds; %+v", service, changes,
				len(figures[0].Read.Rounds), figures[0].Load)
		}
	}
}

func TestAMissedRateIsBlamedOnTheRightSide(t *testing.T) {
	for name, c := range map[string]struct {
		server  *queueServer
		workers units.Count
		behind  string
	}{
		"a stall that clears": {
			&queueServer{cores: 4, service: time.Millisecond, stallsAt: 200, stall: time.Second}, 2, "",
		},
		"a stall at the very end": {
			&queueServer{cores: 4, service: time.Millisecond, stallsAt: 795, stall: time.Second}, 64, "target",
		},
		"a stall that two workers meet": {
			&queueServer{cores: 4, service: time.Millisecond, stallsAt: 700, stall: time.Second}, 2, "target",
		},
		"a stall past all patience": {
			&queueServer{cores: 4, service: time.Millisecond, stallsAt: 300, stall: time.Minute}, 64, "target",
		},
		"an overloaded target":           {&queueServer{cores: 4, service: 40 * time.Millisecond}, 64, "target"},
		"a distant target":               {&queueServer{cores: 999, service: 300 * time.Millisecond}, 64, ""},
		"too few workers for such a one": {&queueServer{cores: 999, service: 400 * time.Millisecond}, 64, "generator"},
	} {
		for _, processes := range []int{1, 2} {
			m := steady(200, 4*units.Second, c.workers)
			if processes > 1 && c.workers > 2 {
				m.Workers /= 2
			}
			figures := timeServers(t, m, processes, c.server.fresh(), &queueServer{cores: 1, service: time.Millisecond})
			got := figures[0].Load
			name := fmt.Sprint(name, ", on ", processes)
			if got.Behind != c.behind || (got.WorkersNeeded > 80) != (c.behind == "generator") ||
				figures[1].Load.Behind != "" {
				t.Errorf("%s: behind is %q, and %d workers are needed", name, got.Behind, got.WorkersNeeded)
			}
			if figures[0].Read.Count+got.Unsent != 800 || c.behind != "" && got.Achieved > 190 {
				t.Errorf("%s: %d made, %d unsent, %g a second", name, figures[0].Read.Count, got.Unsent, got.Achieved)
			}
		}
	}
}

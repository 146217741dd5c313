package load_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"grind/sim/load"
)

// These tests run in synctest's virtual time, so they are exact and take no real time.

// sleepClock waits with time.Sleep, and takes cost for every wait, as a slow generator would.
type sleepClock struct{ cost time.Duration }

func (sleepClock) Now() time.Time { return time.Now() }

func (c sleepClock) WaitUntil(t time.Time) time.Time {
	time.Sleep(max(time.Until(t), 0) + c.cost)
	return time.Now()
}

type plan struct {
	operations int
	keys       int
	do         func(ctx context.Context, op int) error
}

func (p plan) Len() int                             { return p.operations }
func (p plan) Do(ctx context.Context, op int) error { return p.do(ctx, op) }

func (p plan) Describe(op int) (load.Kind, int) {
	if p.keys > 0 {
		return load.Read, op % p.keys
	}
	return load.Read, load.AnyOrder
}

func taking(d time.Duration) func(context.Context, int) error {
	return func(context.Context, int) error { time.Sleep(d); return nil }
}

func play(t *testing.T, clock load.Clock, workers int, p plan) (*load.Tally, load.Timings) {
	tally := load.NewTally()
	load.Run(t.Context(), clock, load.Config{
		Rate: 1000, Workers: workers, Timeout: 5 * time.Second, Patience: time.Second,
	}, p, tally)
	return tally, tally.Kinds[load.Read]
}

func near(t *testing.T, h *hdrhistogram.Histogram, percentile float64, want time.Duration) {
	t.Helper()
	if got := time.Duration(h.ValueAtPercentile(percentile)); (got - want).Abs() > want/50 {
		t.Errorf("p%g is %s, want about %s", percentile, got, want)
	}
}

func TestAStallStaysInTheTailWhateverTheWorkers(t *testing.T) {
	for _, workers := range []int{1, 8, 64, 2000} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				freezes := time.Now().Add(5 * time.Second)
				tally, reads := play(t, sleepClock{}, workers,
					plan{operations: 10_000, do: func(context.Context, int) error {
						if since := time.Since(freezes); since >= 0 && since < time.Second {
							time.Sleep(time.Second - since)
						}
						time.Sleep(50 * time.Microsecond)
						return nil
					}})
				if reads.Latency.TotalCount() != 10_000 || tally.Behind() != load.Nobody {
					t.Errorf("%d samples; behind: %q", reads.Latency.TotalCount(), tally.Behind())
				}
				near(t, reads.Latency, 99, 900*time.Millisecond)
				near(t, reads.Latency, 50, 50*time.Microsecond)
			})
		})
	}
}

func TestAMissedRateNamesWhoFellBehind(t *testing.T) {
	for name, c := range map[string]struct {
		clock               sleepClock
		operations, workers int
		service             time.Duration
		behind              load.Laggard
		achieved            float64
		unsent              bool
	}{
		"a slow target":          {sleepClock{}, 300, 1, 4 * time.Millisecond, load.Target, 250, false},
		"a target that backs up": {sleepClock{}, 50_000, 2, 8 * time.Millisecond, load.Target, 250, true},
		"too few workers":        {sleepClock{}, 4000, 64, 75 * time.Millisecond, load.Generator, 846, false},
		"a slow generator": {
			sleepClock{cost: 4 * time.Millisecond}, 1000, 8, time.Microsecond, load.Generator, 250, true,
		},
		"a slow but roomy service": {sleepClock{}, 10_000, 200, 100 * time.Millisecond, load.Nobody, 990, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tally, reads := play(t, c.clock, c.workers, plan{operations: c.operations, do: taking(c.service)})
				if tally.Behind() != c.behind || tally.Unsent > 0 != c.unsent ||
					reads.Count+tally.Unsent != int64(c.operations) {
					t.Errorf("behind: %q, %d done, %d unsent", tally.Behind(), reads.Count, tally.Unsent)
				}
				// Divided by the planned time, every one of these would be 1,000 or 500.
				if got := tally.Achieved(); got < 0.99*c.achieved || got > 1.01*c.achieved {
					t.Errorf("achieved %.0f a second, want %.0f", got, c.achieved)
				}
			})
		})
	}
}

func TestTimeoutsAndVerySlowCallsStayInTheTail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, reads := play(t, sleepClock{}, 100, plan{operations: 100, do: func(ctx context.Context, op int) error {
			if op == 99 {
				time.Sleep(3 * time.Hour) // past the histogram's range, and deaf to the timeout
			} else if op%10 == 0 {
				<-ctx.Done()
				return ctx.Err()
			}
			return nil
		}})
		if reads.Latency.TotalCount() != 100 || reads.Timeouts != 10 || reads.Errors != 10 {
			t.Errorf("%d samples, %d timeouts, %d errors", reads.Latency.TotalCount(), reads.Timeouts, reads.Errors)
		}
		near(t, reads.Latency, 95, 5*time.Second)
		near(t, reads.Latency, 100, time.Hour)
	})
}

func TestFastErrorsAreNeitherThroughputNorLatencyNorRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := make([]int, 1000)
		tally, reads := play(t, sleepClock{}, 64, plan{operations: 1000, do: func(_ context.Context, op int) error {
			attempts[op]++
			if op%10 > 0 {
				return errors.New("refused")
			}
			time.Sleep(2 * time.Millisecond)
			return nil
		}})
		if reads.Errors != 900 || reads.Failures.TotalCount() != 900 || tally.Achieved() != 100 ||
			slices.Max(attempts) != 1 {
			t.Errorf("%d errors, %.0f a second, up to %d attempts", reads.Errors, tally.Achieved(),
				slices.Max(attempts))
		}
		near(t, reads.Latency, 50, 2*time.Millisecond)
	})
}

func TestALateTimerIsReportedAndKeptOutOfServiceTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tally, reads := play(t, sleepClock{cost: 500 * time.Microsecond}, 8, plan{
			operations: 1000, do: taking(100 * time.Microsecond),
		})
		near(t, tally.Lateness, 50, 500*time.Microsecond)
		near(t, reads.Service, 50, 100*time.Microsecond)
		near(t, reads.Latency, 50, 600*time.Microsecond)
	})
}

func TestOneKeysOperationsKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		finished := map[int][]int{}
		play(t, sleepClock{}, 16, plan{operations: 300, keys: 3, do: func(_ context.Context, op int) error {
			time.Sleep(time.Duration(op*7919%20) * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			finished[op%3] = append(finished[op%3], op)
			return nil
		}})
		for key := range 3 {
			if len(finished[key]) != 100 || !slices.IsSorted(finished[key]) {
				t.Errorf("key %d finished in the order %v", key, finished[key])
			}
		}
	})
}

func TestMergedPercentilesAreThoseOfThePool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, _ := play(t, sleepClock{}, 200, plan{operations: 980, do: taking(time.Millisecond)})
		slow, _ := play(t, sleepClock{}, 200, plan{operations: 20, do: taking(100 * time.Millisecond)})
		pool.Merge(slow)
		near(t, pool.Kinds[load.Read].Latency, 50, time.Millisecond)
		near(t, pool.Kinds[load.Read].Latency, 99, 100*time.Millisecond)
	})
}

func TestTalliesFromOtherProcessesKeepEverySample(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		samples := load.NewTally().Lateness
		pool := load.NewTally()
		for worker := range 4 {
			took := func(op int) time.Duration {
				return time.Duration(1+op*7919%997*worker*worker) * 10 * time.Microsecond
			}
			tally, _ := play(t, sleepClock{}, 1000, plan{
				operations: 1000, do: func(_ context.Context, op int) error { time.Sleep(took(op)); return nil },
			})
			for op := range 1000 {
				_ = samples.RecordValue(int64(took(op)))
			}
			var sent load.Tally
			if text, err := tally.GobEncode(); err != nil || sent.GobDecode(text) != nil {
				t.Fatal(err)
			}
			pool.Join(&sent)
		}
		if !pool.Kinds[load.Read].Latency.Equals(samples) || pool.Achieved() < 3600 || pool.Achieved() > 4000 {
			t.Errorf("p99 is %d and not %d, at %g a second", pool.Kinds[load.Read].Latency.ValueAtPercentile(99),
				samples.ValueAtPercentile(99), pool.Achieved())
		}
	})
}

func TestAnInterruptStopsTheRunAndBlamesNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond+time.Microsecond)
		defer cancel()
		tally := load.NewTally()
		load.Run(ctx, sleepClock{}, load.Config{Rate: 1000, Workers: 4, Timeout: time.Second},
			plan{operations: 1e6, do: taking(0)}, tally)
		if reads := tally.Kinds[load.Read]; reads.Count != 101 || reads.Errors != 0 || tally.Behind() != load.Nobody {
			t.Errorf("%d done, %d errors, behind: %q", reads.Count, reads.Errors, tally.Behind())
		}
	})
}

func wallClock(tb testing.TB) *load.WallClock {
	clock, err := load.NewWallClock()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = clock.Close() })
	return clock
}

func TestTheWallClockIsNeverEarly(t *testing.T) {
	clock := wallClock(t)
	for _, wait := range []time.Duration{
		-time.Second, 0, 10 * time.Microsecond, 300 * time.Microsecond, 5 * time.Millisecond,
	} {
		due := clock.Now().Add(wait)
		if woke := clock.WaitUntil(due); woke.Before(due) || time.Now().Before(woke) {
			t.Errorf("woke %s before a wait of %s was over", due.Sub(woke), wait)
		}
	}
}

// BenchmarkPacer sends 1,000 empty operations a second, so that all of their latency is the generator's own.
func BenchmarkPacer(b *testing.B) {
	for name, clock := range map[string]load.Clock{"grind": wallClock(b), "time.Sleep": sleepClock{}} {
		b.Run(name, func(b *testing.B) {
			tally := load.NewTally()
			for b.Loop() {
				config := load.Config{Rate: 1000, Workers: 64, Timeout: time.Second, Patience: time.Second}
				load.Run(b.Context(), clock, config, plan{operations: 5000, do: taking(0)}, tally)
			}
			for _, percentile := range []float64{50, 99} {
				b.ReportMetric(float64(tally.Lateness.ValueAtPercentile(percentile))/1e3,
					fmt.Sprintf("µs-sent-late-p%g", percentile))
				b.ReportMetric(float64(tally.Kinds[load.Read].Latency.ValueAtPercentile(percentile))/1e3,
					fmt.Sprintf("µs-latency-p%g", percentile))
			}
		})
	}
}

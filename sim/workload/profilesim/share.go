package profilesim

import (
	"encoding/gob"
	"time"

	"grind/service/profile"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// workerCounts is what one worker has counted and audited.
type workerCounts struct {
	Arrivals  *workload.Arrivals
	Simulated map[profile.Layout]*simStats
	Stored    []storedCounts
}

type storedCounts struct {
	Audit   *findings
	Timings []timingCounts // by age
}

// timingCounts is what a timing has counted.
type timingCounts struct {
	ReadBacks, Stale        int64
	Hits, Misses            int64
	Builds                  int64
	BuildTime               time.Duration
	Operations, DuringBuild int64
}

func (t *timing) counts() timingCounts {
	return timingCounts{
		ReadBacks: t.readBacks, Stale: t.stale, Hits: t.hits, Misses: t.misses,
		Builds: t.builds, BuildTime: t.buildTime, Operations: t.operations.Load(), DuringBuild: t.duringBuild.Load(),
	}
}

func (t *timing) add(c timingCounts) {
	t.readBacks += c.ReadBacks
	t.stale += c.Stale
	t.hits += c.Hits
	t.misses += c.Misses
	if c.Builds > 0 { // only the worker that builds the index knows which of its operations overlapped that
		t.builds += c.Builds
		t.buildTime += c.BuildTime
		t.operations.Add(c.Operations)
		t.duringBuild.Add(c.DuringBuild)
	}
}

// Send implements workload.Divisible.
func (w *Workload) Send(to *gob.Encoder) error {
	counts := workerCounts{Arrivals: w.arrivals, Simulated: w.simulated}
	for _, v := range w.stored {
		stored := storedCounts{Audit: v.measured}
		for _, timed := range v.timings {
			stored.Timings = append(stored.Timings, timed.counts())
		}
		counts.Stored = append(counts.Stored, stored)
	}
	return workload.SendCounts(to, w.Targets, counts)
}

// Gather implements workload.Divisible.
func (w *Workload) Gather(from *gob.Decoder, share traffic.Share) error {
	sent, err := workload.GatherCounts[workerCounts](from, w.Targets)
	if err != nil {
		return err
	}
	if w.arrivals == nil {
		w.arrivals = workload.NewArrivals()
		w.beginAudits()
	}
	w.arrivals.Merge(sent.Arrivals)
	for layout, theirs := range sent.Simulated {
		mine := w.simulated[layout]
		for age := range mine.Ages {
			mine.Ages[age].merge(&theirs.Ages[age])
		}
		mine.Audit.Merge(&theirs.Audit, share.First)
	}
	for i, v := range w.stored {
		v.measured.Merge(sent.Stored[i].Audit, share.First)
		for age, counts := range sent.Stored[i].Timings {
			v.timings[age].add(counts)
		}
	}
	return nil
}

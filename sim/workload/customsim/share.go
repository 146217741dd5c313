package customsim

import (
	"encoding/gob"

	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// workerCounts is what one worker has counted and audited.
type workerCounts struct {
	Arrivals *workload.Arrivals
	Variants []variantCounts
}

type variantCounts struct {
	Reads, Writes []workload.Costs
	Job           workload.Costs
	Audit         *findings
	// What the store has shown of the design, which explains its mistakes.
	Lifetimes []units.Duration
	Float32   bool
}

// Send encodes all that has been counted and audited.
func (w *Workload) Send(to *gob.Encoder) error {
	counts := workerCounts{Arrivals: w.arrivals}
	for _, v := range w.variants {
		counts.Variants = append(counts.Variants, variantCounts{
			Reads: v.reads, Writes: v.writes, Job: v.job, Audit: v.audit,
			Lifetimes: v.lifetimes, Float32: v.design.Expect.Float32,
		})
	}
	return workload.SendCounts(to, w.Targets, counts)
}

// Gather adds what was sent of a share to a workload of all the players, which has played nothing.
func (w *Workload) Gather(from *gob.Decoder, share traffic.Share) error {
	sent, err := workload.GatherCounts[workerCounts](from, w.Targets)
	if err != nil {
		return err
	}
	if w.arrivals == nil {
		w.arrivals = workload.NewArrivals(w.graces()...)
		w.beginAudits()
	}
	w.arrivals.Merge(sent.Arrivals)
	for i, v := range w.variants {
		theirs := &sent.Variants[i]
		for age := range v.reads {
			v.reads[age].Merge(theirs.Reads[age])
			v.writes[age].Merge(theirs.Writes[age])
		}
		v.lifetimes = theirs.Lifetimes
		v.design.Expect.Float32 = theirs.Float32
		v.job.Merge(theirs.Job)
		v.audit.Merge(theirs.Audit, share.First)
	}
	return nil
}

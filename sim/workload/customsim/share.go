package customsim

import (
	"encoding/gob"

	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// findings is what one worker has counted and audited.
type findings struct {
	Arrivals *workload.Arrivals
	Variants []variantFindings
}

type variantFindings struct {
	Reads, Writes                        []workload.Costs
	Job                                  workload.Costs
	Entries, Checked, Wrong, GroupsWrong int64
	Lost, Extra                          *float64
	Suspects                             []suspect
	// What the store has shown of the design, which explains its mistakes.
	Lifetimes []units.Duration
	Float32   bool
}

// Send encodes all that has been counted and audited.
func (w *Workload) Send(to *gob.Encoder) error {
	found := findings{Arrivals: w.arrivals}
	for _, v := range w.variants {
		a := v.audit
		found.Variants = append(found.Variants, variantFindings{
			v.reads, v.writes, v.job, v.Entries.Load(), a.checked, a.wrong, a.GroupsWrong, a.Lost, a.Extra, a.suspects,
			v.lifetimes, v.design.Expect.Float32,
		})
	}
	return to.Encode(found)
}

// Gather adds what was sent of a share to a workload of all the players, which has played nothing. They come in order.
func (w *Workload) Gather(from *gob.Decoder, share traffic.Share) error {
	var found findings
	if err := from.Decode(&found); err != nil {
		return err
	}
	if w.arrivals == nil {
		w.arrivals = workload.NewArrivals(w.graces()...)
		w.beginAudits()
	}
	w.arrivals.Merge(found.Arrivals)
	for i, v := range w.variants {
		theirs, a := &found.Variants[i], v.audit
		for age := range v.reads {
			v.reads[age].Merge(theirs.Reads[age])
			v.writes[age].Merge(theirs.Writes[age])
		}
		v.lifetimes = theirs.Lifetimes
		v.design.Expect.Float32 = theirs.Float32
		v.job.Merge(theirs.Job)
		v.Entries.Add(theirs.Entries)
		a.checked += theirs.Checked
		a.wrong += theirs.Wrong
		a.GroupsWrong += theirs.GroupsWrong
		if theirs.Lost != nil { // a 0 is not sent
			*a.Lost += *theirs.Lost
		}
		if theirs.Extra != nil {
			*a.Extra += *theirs.Extra
		}
		for _, s := range theirs.Suspects[:min(len(theirs.Suspects), mostNamed-len(a.suspects))] {
			a.suspects = append(a.suspects, suspect{share.First + s.Player, s.Mistakes, s.Evidence})
		}
	}
	return nil
}

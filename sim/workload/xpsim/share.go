package xpsim

import (
	"encoding/gob"

	"grind/sim/traffic"
)

// findings is what one worker has counted and audited.
type findings struct {
	Census      *census
	StoreAudits []audit
	Entries     []int64
}

// Send encodes all that has been counted and audited.
func (w *Workload) Send(to *gob.Encoder) error {
	found := findings{Census: w.census, StoreAudits: w.storeAudits}
	for _, v := range w.stored {
		found.Entries = append(found.Entries, v.Entries.Load())
	}
	return to.Encode(found)
}

// Gather adds what was sent of a share to a workload of all the players, which has played nothing.
func (w *Workload) Gather(from *gob.Decoder, share traffic.Share) error {
	var found findings
	if err := from.Decode(&found); err != nil {
		return err
	}
	if w.census == nil {
		w.census = w.newCensus()
		w.storeAudits = make([]audit, len(w.stored))
	}
	for i := range found.Census.Variants {
		found.Census.Variants[i].Audit.renumber(share)
	}
	w.census.merge(found.Census)
	for i, v := range w.stored {
		found.StoreAudits[i].renumber(share)
		w.storeAudits[i].merge(found.StoreAudits[i])
		v.Entries.Add(found.Entries[i])
	}
	return nil
}

func (a *audit) renumber(from traffic.Share) {
	for i := range a.Suspects {
		a.Suspects[i].Player += from.First
	}
}

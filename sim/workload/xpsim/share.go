package xpsim

import (
	"encoding/gob"

	"grind/sim/traffic"
	"grind/sim/workload"
)

// workerCounts is what one worker has counted and audited.
type workerCounts struct {
	Simulated   *simStats
	StoreAudits []findings
}

// Send encodes all that has been counted and audited.
func (w *Workload) Send(to *gob.Encoder) error {
	return workload.SendCounts(to, w.stored, workerCounts{w.simulated, w.storeAudits})
}

// Gather adds what was sent of a share to a workload of all the players, which has played nothing.
func (w *Workload) Gather(from *gob.Decoder, share traffic.Share) error {
	sent, err := workload.GatherCounts[workerCounts](from, w.stored)
	if err != nil {
		return err
	}
	if w.simulated == nil {
		w.simulated = w.newSimStats()
		w.storeAudits = make([]findings, len(w.stored))
	}
	w.simulated.merge(sent.Simulated, share.First)
	for i := range sent.StoreAudits {
		w.storeAudits[i].Merge(&sent.StoreAudits[i], share.First)
	}
	return nil
}

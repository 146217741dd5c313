package boardsim

import (
	"encoding/gob"

	"grind/sim/traffic"
	"grind/sim/workload"
)

// Workers divide the work in two ways. Boards are simulated, loaded in bulk and audited whole, by the worker that
// ownParts deals them to. All else goes by ranges of players: the log, the timed operations, and the deliveries that
// are made one by one. That is sound because how a board ends up depends only on the order of each player's own plays.

// amongAll turns one of the Feed's players, who are this worker's and numbered from 0, into one of the whole traffic's.
func (w *Workload) amongAll(player int) int {
	if traffic.IsGuest(player) {
		return player
	}
	return w.firstPlayer + player
}

// writes reports whether this worker is the one that delivers the plays of one of the whole traffic's players.
func (w *Workload) writes(player int32) bool {
	return int(player) >= w.firstPlayer && int(player) < w.firstPlayer+w.Players()
}

// workerCounts is what one worker has counted and audited.
type workerCounts struct {
	Arrivals *workload.Arrivals
	Log      []logCosts
	Variants []variantCounts
}

type variantCounts struct {
	Ages                []ageStats
	Simulated, Measured *audit
}

// Send encodes all that has been counted and audited.
func (w *Workload) Send(to *gob.Encoder) error {
	counts := workerCounts{Arrivals: w.arrivals, Log: w.log}
	for _, v := range w.variants {
		counts.Variants = append(counts.Variants, variantCounts{v.ages, v.simulated, v.measured})
	}
	return workload.SendCounts(to, w.Targets, counts)
}

// Gather adds what a worker has sent to a workload of all the players, which has played nothing.
func (w *Workload) Gather(from *gob.Decoder, _ traffic.Share) error {
	counts, err := workload.GatherCounts[workerCounts](from, w.Targets)
	if err != nil {
		return err
	}
	w.addTraffic(counts.Arrivals, counts.Log)
	for i, v := range w.variants {
		sent := counts.Variants[i]
		for age := range v.ages {
			v.ages[age].merge(&sent.Ages[age])
		}
		v.simulated.merge(sent.Simulated)
		if sent.Measured != nil {
			if v.measured == nil {
				v.measured = newAudit()
			}
			v.measured.merge(sent.Measured)
		}
	}
	return nil
}

package profilesim

import (
	"context"
	"testing"

	"grind/reports/result"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/store/embedded"
	"grind/sim/progress"
	"grind/sim/workload"
)

// lossyStore is a store whose bulk load leaves out one player's lists.
type lossyStore struct {
	profile.Database
	victim string
}

func (s lossyStore) NewProfileBatch(ctx context.Context) profile.Batch {
	return lossyBatch{s.Database.NewProfileBatch(ctx), s.victim}
}

type lossyBatch struct {
	profile.Batch
	victim string
}

func (b lossyBatch) PutDocument(variant int, list profile.List, items []profile.Item) error {
	if list.Player == b.victim {
		return nil
	}
	return b.Batch.PutDocument(variant, list, items)
}

func (b lossyBatch) AddRecord(variant int, list profile.List, item profile.Item) error {
	if list.Player == b.victim {
		return nil
	}
	return b.Batch.AddRecord(variant, list, item)
}

func TestTheAuditOfAStoreShowsWhatItsBulkLoadLost(t *testing.T) {
	for victim, wrong := range map[string]int64{"nobody": 0, "p00000004": 1} {
		s := smallScenario(3)
		for i := range s.Variants {
			s.Variants[i].Store = store.Embedded
		}
		w := newWorkload(t, s, 0, 1)
		group, err := embedded.CreateGroup(t.TempDir(), []store.Variant{w.StoreSpec(0), w.StoreSpec(1)})
		must(t, err)
		w.Attach(workload.Backend{Database: lossyStore{group, victim}, Stored: []int{0, 1}})
		must(t, w.Simulate(t.Context(), ignoreProgress))
		for age := range w.Ages() {
			must(t, w.Backfill(t.Context(), age, 10, progress.Unshown))
		}
		must(t, w.Drain(t.Context()))
		must(t, w.Audit(t.Context(), ignoreProgress))
		must(t, group.Close())

		r := report(t, w)
		for _, v := range r.Variants {
			a := v.Audit
			if a.Basis != result.Measured || a.PlayersWrong != wrong || a.CountersWrong > 0 ||
				wrong > 0 && (a.Examples[0].Player != victim || a.Examples[0].Cause != result.WrongList) {
				t.Errorf("%s, losing the lists of %s: %+v", v.Name, victim, a)
			}
			if v.Loaded.Entries != r.Traffic.Entries {
				t.Errorf("%s has %d entries of %d", v.Name, v.Loaded.Entries, r.Traffic.Entries)
			}
		}
		if len(r.Notes) != 2*int(wrong) { // that each store disagrees with the simulation
			t.Errorf("losing the lists of %s, the notes are %q", victim, r.Notes)
		}
	}
}

//go:build databases

package integration

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/service/store/embedded"
	"grind/service/store/storetest"
	"grind/service/xp"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/sim/workload/xpsim"
	"grind/units"
)

var (
	everyTable = xp.Requests{Write: []xp.Request{
		xp.RequestAppendGrant, xp.RequestPutRollup, xp.RequestPutCheckpoint, xp.RequestSwapLevel, xp.RequestIncrement,
	}}
	ledgerOnly = xp.Requests{Write: []xp.Request{xp.RequestAppendGrant}}
)

// stopped is a clock under which every write has the same simulated time.
func stopped() units.Time { return traffic.Start }

func TestConformance(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		open := func(t *testing.T) func(string) xp.Account {
			s := create(t, sharedCluster(t, name), store.Holding(everyTable))
			return func(player string) xp.Account { return s.Account(0, player, stopped) }
		}
		storetest.Run(t, open)
		storetest.RunConcurrent(t, open)
	})
}

func loadGrants(t *testing.T, s everyServer, n int) {
	grants := make([]xp.Grant, n)
	for i := range grants {
		grants[i] = xp.Grant{ID: uuid.UUID{1}, Mini: strings.Repeat("m", 256), Amount: 1, Time: units.Time(i)}
	}
	batch := s.NewBatch(t.Context())
	must(t, batch.Add(0, 0, "Andy", xp.Changes{Grants: grants, First: stopped(), Last: stopped()}))
	must(t, batch.Close())
	must(t, s.Commit(t.Context()))
	must(t, s.Settle(t.Context()))
}

func countGrants(t *testing.T, s everyServer) (rows int, cost store.ReadCost) {
	cost, err := s.Examine(t.Context(), 0, func(open func(string) xp.Account) error {
		return open("Andy").Grants(t.Context(), units.Beginning, units.Forever,
			func(page []xp.Grant) { rows += len(page) })
	})
	must(t, err)
	return rows, cost
}

func TestALedgerOfSeveralPagesIsLoadedReadAndExaminedWhole(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		const n = 2*store.PageRows + 7
		s := create(t, sharedCluster(t, name), store.Holding(ledgerOnly))
		loadGrants(t, s, n)
		loadGrants(t, s, 10) // redelivered in a later slice
		if rows, cost := countGrants(t, s); rows != n || cost.Rows == nil || *cost.Rows != n {
			t.Errorf("read %d rows of %d, and the server says %v", rows, n, cost.Rows)
		}
	})
}

func TestTracingCountsTombstones(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		variant := store.Variant{Namespace: uniqueName(), Schemas: []store.Schema{ledgerOnly}}
		s := create(t, cluster, variant)
		loadGrants(t, s, 20)
		if name == store.Mongo {
			if _, cost := countGrants(t, s); cost.Tombstones != nil || cost.Files != nil {
				t.Errorf("MongoDB has neither tombstones nor files a read: %+v", cost)
			}
			return
		}
		session := bareCQL(t, cluster, variant.Namespace, 0)
		for at := range 7 {
			must(t, session.Query("DELETE FROM ledger WHERE player = 'Andy' AND occurred_at = ? AND event_id = ?",
				int64(at), uuid.UUID{1}.String()).Exec())
		}
		if rows, cost := countGrants(t, s); rows != 13 || *cost.Rows != 13 || *cost.Tombstones != 7 {
			t.Errorf("%d rows; the server says %d and %d tombstones", rows, *cost.Rows, *cost.Tombstones)
		}
	})
}

func TestATimeoutOnTheServerIsKnownForOne(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		cluster := sharedCluster(t, name)
		s := create(t, cluster, store.Holding(ledgerOnly))
		loadGrants(t, s, store.PageRows)
		ctx := t.Context()
		switch name {
		case store.Cassandra:
			_, err := cluster.Exec(ctx, "nodetool", "settimeout", "read", "1")
			must(t, err)
			defer func() {
				_, err := cluster.Exec(t.Context(), "nodetool", "settimeout", "read", "5000")
				must(t, err)
			}()
		case store.Mongo:
			var cancel func()
			ctx, cancel = context.WithTimeout(ctx, 3*time.Millisecond)
			defer cancel()
		default:
			t.Skip("this test knows no way to shorten the server's timeout")
		}
		var err error
		for try := 0; try < 200 && err == nil; try++ {
			err = s.Account(0, "Andy", nil).Grants(ctx, units.Beginning, units.Forever, func([]xp.Grant) {})
		}
		if !s.IsTimeout(err) || s.IsTimeout(errors.New("refused")) {
			t.Errorf("got %v", err)
		}
	})
}

// The embedded store's rows are held equal to those of a one-by-one replay, so these are too.
func TestBackfillAndTimedWritesLeaveTheSameRowsAsOnTheEmbeddedStore(t *testing.T) {
	onSharedAtOnce(t, func(t *testing.T, name store.Address) {
		s := small(t, "xp-designs", 60, 4, scenarios.Overrides{
			Store: store.Embedded, MoreStores: []string{string(name)},
		})
		s.Measure.Ages = []units.Count{1, 2} // so the last load has two slices
		s.Traffic.Joining = 0.2
		s.Traffic.Leaving = 0.2
		s.Traffic.Races = 0
		s.Traffic.Delivery.Late = 0.2
		s.Traffic.Delivery.Duplicates = 0.05
		// many writes in one ms
		s.Traffic.Delivery.Outages = []traffic.Outage{
			{At: 6*units.Day + 12*units.Hour, Lasts: 8 * units.Hour, Players: 0.5},
		}
		s.XP.CurveChange = &config.CurveChange{
			At: 13*units.Day + 12*units.Hour, Curve: []int64{2, 5, 40}, Compensate: true,
		}
		w, err := xpsim.New(s, traffic.NewGenerator(s.Traffic, s.Seed))
		must(t, err)

		designs := len(xp.Kinds())
		var variants, own []store.Variant
		var inside, outside []int
		for i := range designs {
			variants = append(variants, store.Variant{Namespace: uniqueName(), Schemas: []store.Schema{everyTable}})
			own = append(own, w.StoreSpec(i))
			if !store.SchemaOf[xp.Requests](own[i]).KeepsLedger() {
				// every table, so that a stray row would show
				variants[i].Schemas = []store.Schema{xp.Requests{Read: everyTable.Write}}
			}
			inside = append(inside, i)
			outside = append(outside, designs+i)
		}
		group, err := embedded.CreateGroup(t.TempDir(), own)
		must(t, err)
		t.Cleanup(func() { must(t, group.Close()) })
		backend := create(t, sharedCluster(t, name), variants...)
		w.Attach(workload.Backend{Database: group, Stored: inside})
		w.Attach(workload.Backend{Database: backend, Stored: outside})

		var writes int64
		for age := range w.Ages() {
			must(t, w.Backfill(t.Context(), age, 40, progress.Unshown))
			round, err := w.NextRound(t.Context(), 600, 150)
			must(t, err)
			for stored := range 2 * designs {
				made, err := round(stored).Finish(t.Context())
				must(t, err)
				writes += made
			}
		}
		must(t, w.Drain(t.Context()))
		if writes < 1000 {
			t.Errorf("only %d writes were made one by one", writes)
		}
		for player := range w.Players() {
			for i := range designs {
				player := w.Traffic().Name(player)
				if diff := storetest.Diff(storetest.Dump(t, group.Account(i, player, nil)),
					storetest.Dump(t, backend.Account(i, player, nil))); diff != "" {
					t.Fatalf("%s, %s (-embedded +%s):\n%s", s.Variants[i].Design, player, name, diff)
				}
			}
		}

		if name != store.Mongo {
			rows := bareCQL(t, sharedCluster(t, name), variants[0].Namespace,
				0).Query("SELECT occurred_at, WRITETIME(amount) FROM ledger").Iter()
			stamped := 0
			for occurred, written := int64(0), int64(0); rows.Scan(&occurred, &written); stamped++ {
				if lag := units.Duration(written/1000 - occurred); lag < 0 || lag > 4*units.Day {
					t.Fatalf("a row is stamped %s after it happened", lag)
				}
			}
			must(t, rows.Close())
			if stamped == 0 {
				t.Error("no row was looked at")
			}
		}
	})
}

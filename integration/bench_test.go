//go:build databases

package integration

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/google/uuid"
	"github.com/shirou/gopsutil/v4/process"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"golang.org/x/sync/errgroup"

	"grind/docker"
	"grind/scenarios"
	"grind/service/custom"
	"grind/service/meter"
	"grind/service/store"
	"grind/service/xp"
	"grind/sim/load"
	"grind/sim/progress"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/sim/workload/xpsim"
	"grind/units"
)

// bare is a ledger as a few lines of driver code would use it.
type bare struct {
	insert, upsert func(player string, g xp.Grant) error
	sum            func(player string) (map[string]int64, error)
}

func bareLedger(b *testing.B, cluster *docker.Cluster, namespace string, coalesce time.Duration) bare {
	ctx := context.Background()
	if cluster.URL().Scheme == "cql" {
		session := bareCQL(b, cluster, namespace, coalesce)
		insert := func(player string, g xp.Grant) error {
			return session.Query("INSERT INTO ledger (player, occurred_at, event_id, mini, amount) VALUES (?, ?, ?, "+
				"?, ?)",
				player, int64(g.Time), gocql.UUID(g.ID), g.Mini, g.Amount).ExecContext(ctx)
		}
		return bare{insert, insert, func(player string) (map[string]int64, error) {
			rows := session.Query("SELECT occurred_at, event_id, mini, amount FROM ledger WHERE player = ?",
				player).IterContext(ctx)
			totals := map[string]int64{}
			var at, amount int64
			var id gocql.UUID
			for mini := ""; rows.Scan(&at, &id, &mini, &amount); {
				totals[mini] += amount
			}
			return totals, rows.Close()
		}}
	}

	type row struct {
		Player string        `bson:"player"`
		At     bson.DateTime `bson:"occurred_at"`
		ID     bson.Binary   `bson:"event_id"`
		Mini   string        `bson:"mini,omitempty"`
		Amount int64         `bson:"amount,omitempty"`
	}
	key := func(player string, g xp.Grant) row {
		return row{Player: player, At: bson.DateTime(g.Time), ID: bson.Binary{Subtype: 4, Data: g.ID[:]}}
	}
	ledger := bareMongo(b, cluster).Database(namespace,
		options.Database().SetWriteConcern(writeconcern.W1()).SetReadConcern(readconcern.Majority())).Collection(
		"ledger",
	)
	return bare{func(player string, g xp.Grant) error {
		r := key(player, g)
		r.Mini, r.Amount = g.Mini, g.Amount
		_, err := ledger.InsertOne(ctx, r)
		return err
	}, func(player string, g xp.Grant) error {
		change := bson.D{{Key: "$set", Value: bson.D{{Key: "mini", Value: g.Mini}, {Key: "amount", Value: g.Amount}}}}
		_, err := ledger.UpdateOne(ctx, key(player, g), change, options.UpdateOne().SetUpsert(true))
		return err
	}, func(player string) (map[string]int64, error) {
		cursor, err := ledger.Find(ctx, bson.D{{Key: "player", Value: player}},
			options.Find().SetBatchSize(store.PageRows).SetProjection(bson.D{
				{Key: "_id", Value: 0}, {Key: "player", Value: 0},
			}))
		if err != nil {
			return nil, err
		}
		totals := map[string]int64{}
		for cursor.Next(ctx) {
			var r row
			if err := cursor.Decode(&r); err != nil {
				return nil, err
			}
			totals[r.Mini] += r.Amount
		}
		return totals, cursor.Err()
	}}
}

// inLoops does tasks 0 to n-1 in so many closed loops.
func inLoops(b *testing.B, loops, n int, do func(task int) error) {
	var group errgroup.Group
	var next atomic.Int64
	for range loops {
		group.Go(func() error {
			for task := int(next.Add(1) - 1); task < n; task = int(next.Add(1) - 1) {
				if err := do(task); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(b, group.Wait())
}

// emptyLedger is a week of traffic for the design ledger, and a fresh place for it.
func emptyLedger(
	b *testing.B, cluster *docker.Cluster, name store.Address, players int,
) (*xpsim.Workload, everyServer, string) {
	s := small(b, "xp-rollups", units.Count(players), 1,
		scenarios.Overrides{Store: string(name), Designs: []string{"ledger"}})
	w, err := xpsim.New(s, traffic.NewGenerator(s.Traffic, s.Seed))
	must(b, err)
	variant := store.Variant{
		Namespace: uniqueName(), Schemas: w.StoreSpec(0).Schemas, Options: store.Options{WriteConcern: "1"},
	}
	backend := create(b, cluster, variant)
	w.Attach(workload.Backend{Database: backend, Stored: []int{0}})
	return w, backend, variant.Namespace
}

// BenchmarkBackfill loads one history in bulk, and again with single inserts at the best concurrency that a search
// finds. Both end with the same flush, and the same wait for compaction.
func BenchmarkBackfill(b *testing.B) {
	defer runtime.KeepAlive(make([]byte, 48<<20)) // the command's own ballast, for both sides
	for _, name := range stores() {
		b.Run(string(name), func(b *testing.B) {
			cluster := startOwn(b, specOf(name))
			players := 50_000
			trialPlayers := 3000
			loops := []int{64, 256, 1024, 2048}
			pauses := []time.Duration{0, 200 * time.Microsecond}
			if name == store.Mongo {
				players = 10_000
				trialPlayers = 400
				loops = []int{4, 16, 64, 256}
				pauses = pauses[:1]
			}
			inBulk := func(players int) float64 {
				w, _, _ := emptyLedger(b, cluster, name, players)
				began := time.Now()
				must(b, w.Backfill(b.Context(), 0, 0, progress.Unshown))
				return float64(w.Target(0).Rows.All) / time.Since(began).Seconds()
			}
			rowByRow := func(players, loops int, coalesce time.Duration, finish bool) float64 {
				w, backend, namespace := emptyLedger(b, cluster, name, players)
				ledger := bareLedger(b, cluster, namespace, coalesce)
				source := w.Traffic()
				began := time.Now()
				var rows atomic.Int64
				inLoops(b, loops, players, func(player int) error {
					history, err := source.History(player, units.Forever, nil)
					for _, d := range history {
						if err == nil && !d.Repeat {
							rows.Add(1)
							err = ledger.insert(source.Name(player), xp.Grant(d.Event))
						}
					}
					return err
				})
				if finish {
					must(b, backend.Commit(b.Context()))
					must(b, backend.Settle(b.Context()))
				}
				return float64(rows.Load()) / time.Since(began).Seconds()
			}

			inBulk(players / 2) // so that a JVM has compiled both paths
			rowByRow(2*trialPlayers, loops[1], 0, true)
			best, bestLoops, bestPause := 0.0, 0, time.Duration(0)
			for _, pause := range pauses {
				for _, n := range loops {
					rate := rowByRow(trialPlayers, n, pause, false)
					b.Logf("%d in flight, coalescing %s: %.0f rows/s", n, pause, rate)
					if rate > best {
						best, bestLoops, bestPause = rate, n, pause
					}
				}
			}
			single := rowByRow(players, bestLoops, bestPause, true)
			bulk := inBulk(players)
			b.ReportMetric(bulk, "bulk-rows/s")
			b.ReportMetric(single, "single-rows/s")
			b.ReportMetric(float64(bestLoops), "in-flight")
			b.ReportMetric(bulk/single, "ratio")
		})
	}
}

// flatOut is one kind of operation, many times.
type flatOut struct {
	operations int
	do         func(ctx context.Context, op int) error
}

func (p flatOut) Len() int                             { return p.operations }
func (flatOut) Describe(int) (load.Kind, int)          { return load.Read, load.AnyOrder }
func (p flatOut) Do(ctx context.Context, op int) error { return p.do(ctx, op) }

func cpuSeconds(b *testing.B, work func()) float64 {
	self, err := process.NewProcess(int32(os.Getpid()))
	must(b, err)
	runtime.GC()
	before, err := self.Times()
	must(b, err)
	work()
	after, err := self.Times()
	must(b, err)
	return after.User + after.System - before.User - before.System
}

// BenchmarkClientCPU compares this process's CPU for one operation: through the pacer, its timeouts and histograms,
// the design and the store, against a bare loop over the driver. Both run flat out with 64 in flight, and take turns.
func BenchmarkClientCPU(b *testing.B) {
	defer runtime.KeepAlive(make([]byte, 48<<20))
	const players, workers, turns = 2000, 64, 5
	for _, name := range stores() {
		cluster := startOwn(b, specOf(name))
		w, backend, namespace := emptyLedger(b, cluster, name, players)
		must(b, w.Backfill(b.Context(), 0, 0, progress.Unshown))
		kind, err := xp.FindKind("ledger")
		must(b, err)
		design := kind.New(xp.Settings{})
		ledger := bareLedger(b, cluster, namespace, 0)
		now := func() units.Time { return traffic.Start }
		var written atomic.Int64
		grant := func() xp.Grant {
			return xp.Grant{ID: uuid.Max, Mini: "Gnoll Brute", Amount: 3, Time: units.Time(written.Add(1))}
		}
		reader := func(op int) string { return w.Traffic().Name(op % players) }
		writer := func(op int) string { return fmt.Sprint("w", op%players) }

		// Given a rival, it compares grind with that in place of the bare loop, through the same pacer.
		compare := func(
			label string, operations int, grind func(context.Context, int) error, direct func(int) error,
			rival ...func(context.Context, int) error,
		) {
			b.Run(string(name)+"/"+label, func(b *testing.B) {
				clock, err := load.NewWallClock()
				must(b, err)
				defer clock.Close()
				var ours, theirs, ratios []float64
				for turn := range turns + 1 {
					tally := load.NewTally()
					paced := func(do func(context.Context, int) error) {
						load.Run(b.Context(), clock, load.Config{
							Rate: 1e7, Workers: workers, Timeout: 10 * time.Second, Patience: time.Hour,
						}, flatOut{operations, do}, tally)
					}
					one := cpuSeconds(b, func() { paced(grind) })
					other := cpuSeconds(b, func() {
						if direct == nil {
							paced(rival[0])
						} else {
							inLoops(b, workers, operations, direct)
						}
					})
					must(b, tally.Kinds[load.Read].FirstError)
					if turn > 0 { // the first warms both up
						ours = append(ours, one)
						theirs = append(theirs, other)
						ratios = append(ratios, one/other)
					}
				}
				median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
				b.ReportMetric(median(ours)/float64(operations)*1e6, "grind-us/op")
				b.ReportMetric(median(theirs)/float64(operations)*1e6, "other-us/op")
				b.ReportMetric(median(ratios), "ratio")
			})
		}
		read := func(ctx context.Context, op int) error {
			_, err := design.Read(ctx, backend.Account(0, reader(op), nil))
			return err
		}
		write := func(ctx context.Context, op int) error {
			return design.Write(ctx, backend.Account(0, writer(op), now), grant(), now)
		}
		compare("read", 6000, read, func(op int) error {
			_, err := ledger.sum(reader(op))
			return err
		})
		compare("write", 15_000, write, func(op int) error { return ledger.upsert(writer(op), grant()) })

		// The same design in YAML, on the same rows.
		s, err := scenarios.Load("testdata/ledger.yaml", scenarios.Overrides{Store: string(name)})
		must(b, err)
		own, err := s.OwnDesign(s.Variants[0])
		must(b, err)
		must(b, own.Prepare(b.Context(), backend.Own(0), nil))
		source := traffic.NewOwn(w.Traffic(), s.Traffic, s.Seed)
		compare("yaml-read", 6000, func(ctx context.Context, op int) error {
			return own.Run(ctx, own.Read, &custom.Call{Player: reader(op)}, new(meter.Usage), own.Expect.NewFold())
		}, nil, read)
		compare("yaml-write", 15_000, func(ctx context.Context, op int) error {
			return own.Run(ctx, own.Write, &custom.Call{
				Player: writer(op), Event: source.Event(new(traffic.Event(grant()))),
			}, new(meter.Usage), nil)
		}, nil, write)
	}
}

package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// transcript is the executor that only writes commands down.
type transcript struct {
	collection string
	lines      []string
}

func (t *transcript) note(collection string, command any) error {
	text, err := bson.MarshalExtJSON(command, false, false)
	t.collection = collection
	t.lines = append(t.lines, string(text))
	return err
}

func (t *transcript) find(_ context.Context, f find, _ visitor) error { return t.note(f.Collection, f) }

func (t *transcript) update(_ context.Context, u update) (outcome, error) {
	statement := bson.D{{Key: "q", Value: u.filter}, {Key: "u", Value: u.change}, {Key: "upsert", Value: u.upsert}}
	return outcome{}, t.note(u.collection, bson.D{
		{Key: "update", Value: u.collection}, {Key: "updates", Value: bson.A{statement}},
	})
}

func (t *transcript) delete(_ context.Context, collection string, filter bson.D) error {
	return t.note(collection, bson.D{
		{Key: "delete", Value: collection},
		{Key: "deletes", Value: bson.A{bson.D{{Key: "q", Value: filter}, {Key: "limit", Value: 1}}}},
	})
}

// writesAndReads writes down the commands of two functions, which only a bug in this package can make fail.
func writesAndReads(write, read func(executor) error) []store.Query {
	var writes, reads transcript
	if err := errors.Join(write(&writes), read(&reads)); err != nil {
		panic(err)
	}
	return []store.Query{
		{For: "write", Text: strings.Join(writes.lines, "\n")}, {For: "read", Text: strings.Join(reads.lines, "\n")},
	}
}

// boardQueries shows each table's commands with made-up values.
func boardQueries(tables []leaderboard.Table) []store.Query {
	if len(tables) == 0 {
		return nil
	}
	ctx := context.Background()
	s := leaderboard.Submission{
		ID: uuid.Max, Track: "dani-california", Player: "tzach", Difficulty: "expert", Instrument: "guitar",
		Score: 12000, PlayedAt: noon,
	}
	row := leaderboard.Row{Board: s.Board(), Tier: 71, Score: s.Score, Player: s.Player, ID: s.ID, Value: 1}
	return writesAndReads(func(e executor) error {
		b := boards{e, newBoardTables()}
		err := b.PutSubmission(ctx, s)
		for _, table := range tables {
			err = errors.Join(err, b.Put(ctx, table, row))
			if table.HasDeletes() {
				err = errors.Join(err, b.Delete(ctx, table, row))
			}
		}
		return err
	}, func(e executor) error {
		b := boards{e, newBoardTables()}
		_, _, err := b.Submission(ctx, s.ID)
		_, playsErr := b.Plays(ctx, s.Player)
		for _, table := range tables {
			query := leaderboard.Query{Board: row.Board, Player: row.Player, High: leaderboard.MaxScore}
			if leaderboard.Has(table.Layout().Partition, leaderboard.TierField) {
				query.Tiers = []int64{row.Tier}
			}
			err = errors.Join(err, b.Scan(ctx, table, query, nil))
		}
		return errors.Join(err, playsErr)
	})
}

// profileQueries does the same for a design of profiles.
func profileQueries(layout profile.Layout) []store.Query {
	if layout == "" {
		return nil
	}
	ctx := context.Background()
	list := profile.List{Kind: profile.Encounters, Player: "Andy", Name: "model-01"}
	return writesAndReads(func(e executor) error {
		p := profiles{e}
		change := profile.Change{ID: uuid.Max, Battery: -10, Pictures: 1}
		s := profile.NewService(layout, p)
		changeErr := s.Change(ctx, list.Player, change)
		// These three are sent only to a profile that has no room for another mark.
		_, marksErr := p.marks(ctx, list.Player)
		_, filedErr := p.IsFiled(ctx, list.Player, change.Mark())
		return errors.Join(changeErr, marksErr, filedErr, p.FileMark(ctx, list.Player, 1),
			s.Append(ctx, list, profile.Item{ID: uuid.Max, At: noon, Text: "rooftop"}))
	}, func(e executor) error {
		s := profile.NewService(layout, profiles{e})
		_, err := s.Profile(ctx, list.Player)
		_, itemsErr := s.Items(ctx, list)
		return errors.Join(err, itemsErr)
	})
}

const noon = units.Time(1_767_614_400_000)

// example makes a request with made-up values.
func example(request xp.Request) *transcript {
	const mini = "Gnoll Brute"
	t, ctx := &transcript{}, context.Background()
	a := account{t, "Andy"}
	midnight := noon.Floor(units.Day)
	rollup := xp.Rollup{Cut: midnight, Totals: xp.Totals{{Mini: mini, XP: 9}}}
	first := xp.LevelRow{Mini: mini, Level: 2, XP: 2}
	second := xp.LevelRow{Mini: mini, Level: 3, XP: 2}
	var err, other error
	switch request {
	case xp.RequestAppendGrant:
		err = a.AppendGrant(ctx, xp.Grant{ID: uuid.Max, Mini: mini, Amount: 3, Time: noon})
	case xp.RequestGrants:
		err = a.Grants(ctx, midnight, noon, nil)
	case xp.RequestRollup:
		_, err = a.Rollup(ctx)
	case xp.RequestPutRollup:
		err = a.PutRollup(ctx, rollup)
	case xp.RequestCheckpoints:
		err = a.Checkpoints(ctx, nil)
	case xp.RequestPutCheckpoint:
		err = a.PutCheckpoint(ctx, xp.Checkpoint{At: midnight, Rollup: rollup})
	case xp.RequestLevel:
		_, err = a.Level(ctx, mini)
	case xp.RequestLevels:
		_, err = a.Levels(ctx)
	case xp.RequestSwapLevel:
		_, err = a.SwapLevel(ctx, xp.LevelRow{Mini: mini}, first)
		_, other = a.SwapLevel(ctx, first, second)
	case xp.RequestIncrement:
		err = a.Increment(ctx, mini, 3)
	case xp.RequestCounters:
		_, err = a.Counters(ctx)
	}
	err = errors.Join(err, other)
	if err != nil || t.collection == "" {
		panic(fmt.Sprint("no example of ", request, ": ", err)) // a bug in this file, whatever the input
	}
	return t
}

// Describe says how a variant is held and asked for, as commands in Extended JSON.
func (s *Server) Describe(variant int) store.Description {
	v := s.databases[variant].variantSpec
	schema := &transcript{}
	for _, command := range schemaOf(v) {
		_ = schema.note("", command) // the server has taken it, so it can be encoded
	}
	return store.Description{
		Freshness: freshness(v.ReadConcern, v.WriteConcern, s.nodes),
		Version:   s.version, Schema: strings.Join(schema.lines, "\n\n"),
		Queries: slices.Concat(v.Requests.Queries(func(request xp.Request) string {
			return strings.Join(example(request).lines, "\n")
		}), boardQueries(v.Tables), profileQueries(v.Profiles)),
		Settings: map[string]string{
			"topology": s.topology, "read_concern": v.ReadConcern, "write_concern": v.WriteConcern,
			"read_preference":            "primary",
			"compression":                cmp.Or(v.Compression, "the server's default"),
			"tls":                        fmt.Sprint(s.config.TLSConfig != nil),
			"retries":                    "none",
			"driver":                     "mongo-driver " + store.ModuleVersion(driverModule),
			"page_rows":                  fmt.Sprint(store.PageRows),
			"first_checkpoint_page_rows": fmt.Sprint(store.FirstCheckpointPage),
		},
	}
}

// freshness covers reads from the primary. nodes is 0 for a sharded cluster, whose shards are replica sets.
func freshness(readConcern, writeConcern string, nodes int) store.Freshness {
	switch {
	case nodes == 1 && (readConcern != "majority" || writeConcern == "majority"):
		return store.AlwaysFresh
	case readConcern == "majority" && writeConcern != "majority": // the write is acknowledged before it is committed
		return store.MayLag
	case readConcern == "linearizable" && writeConcern == "majority":
		return store.AlwaysFresh
	}
	return store.FreshWithoutFaults // a primary that has been replaced may not know it yet
}

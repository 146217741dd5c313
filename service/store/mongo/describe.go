package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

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
	t.collection, t.lines = collection, append(t.lines, string(text))
	return err
}

func (t *transcript) find(_ context.Context, f find, _ visitor) error { return t.note(f.Collection, f) }

func (t *transcript) update(_ context.Context, u update) (outcome, error) {
	statement := bson.D{{Key: "q", Value: u.filter}, {Key: "u", Value: u.change}, {Key: "upsert", Value: u.upsert}}
	return outcome{}, t.note(u.collection, bson.D{{Key: "update", Value: u.collection}, {Key: "updates", Value: bson.A{statement}}})
}

// example makes a request with made-up values.
func example(request xp.Request) *transcript {
	const mini, noon = "Gnoll Brute", units.Time(1_767_614_400_000)
	t, ctx := &transcript{}, context.Background()
	a, midnight := account{t, "Andy"}, noon.Floor(units.Day)
	rollup := xp.Rollup{Cut: midnight, Totals: xp.Totals{{Mini: mini, XP: 9}}}
	first, second := xp.LevelRow{Mini: mini, Level: 2, XP: 2}, xp.LevelRow{Mini: mini, Level: 3, XP: 2}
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
	if err = errors.Join(err, other); err != nil || t.collection == "" {
		panic(fmt.Sprint("no example of ", request, ": ", err)) // a fault in this file, whatever the input
	}
	return t
}

// Describe says how a variant is held and asked for, as commands in Extended JSON.
func (s *Server) Describe(variant int) store.Description {
	v := s.databases[variant].Variant
	schema := &transcript{}
	for _, command := range schemaOf(v) {
		_ = schema.note("", command) // the server has taken it, so it can be encoded
	}
	d := store.Description{
		Version: s.version, Schema: strings.Join(schema.lines, "\n\n"), Queries: map[xp.Request]string{},
		Settings: map[string]string{
			"topology": s.topology, "read_concern": v.ReadConcern, "write_concern": v.WriteConcern, "read_preference": "primary",
			"compression": cmp.Or(v.Compression, "the server's default"), "tls": fmt.Sprint(s.config.TLSConfig != nil), "retries": "none",
			"driver":    "mongo-driver " + store.ModuleVersion(driverModule),
			"page_rows": fmt.Sprint(store.PageRows), "first_checkpoint_page_rows": fmt.Sprint(store.FirstCheckpointPage),
		},
	}
	for _, request := range v.Requests.All() {
		d.Queries[request] = strings.Join(example(request).lines, "\n")
	}
	return d
}

package mongo

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/store"
	"grind/service/xp"
	"grind/units"
)

// account implements xp.Account by wording each request as a command.
type account struct {
	executor
	player string
}

// ordered lists fields with one direction, for a sort.
func ordered(direction int32, fields ...string) bson.D {
	d := make(bson.D, len(fields))
	for i, field := range fields {
		d[i] = bson.E{Key: field, Value: direction}
	}
	return d
}

// only is a projection. Without _id, an index that holds the fields can answer alone.
func only(fields ...string) bson.D {
	return append(ordered(1, fields...), bson.E{Key: "_id", Value: 0})
}

func set[Key, Value any](collection string, d document[Key, Value]) update {
	return update{collection: collection, filter: d.Key, change: bson.D{{Key: "$set", Value: d.Value}}, upsert: true}
}

func increment(player string, total xp.Total) update {
	return update{
		collection: counters, filter: miniKey{player, total.Mini},
		change: bson.D{{Key: "$inc", Value: counterValue{total.XP}}}, upsert: true,
	}
}

// each passes on the documents that a find returns.
func each[Document any](ctx context.Context, e executor, f find, visit func(Document)) error {
	return e.find(ctx, f, func(raw bson.Raw) error {
		var d Document
		if err := bson.Unmarshal(raw, &d); err != nil {
			return err
		}
		visit(d)
		return nil
	})
}

func (a account) write(ctx context.Context, u update) error {
	_, err := a.update(ctx, u)
	return err
}

func (a account) AppendGrant(ctx context.Context, grant xp.Grant) error {
	return a.write(ctx, set(ledger, fromGrant(a.player, grant)))
}

func (a account) Grants(ctx context.Context, from, to units.Time, page func([]xp.Grant)) error {
	between := bson.D{{Key: "$gte", Value: bson.DateTime(from)}, {Key: "$lt", Value: bson.DateTime(to)}}
	var one [1]xp.Grant
	return each(ctx, a.executor, find{
		Collection: ledger, Filter: bson.D{{Key: "player", Value: a.player}, {Key: "occurred_at", Value: between}},
		Projection: only("occurred_at", "event_id", "mini", "amount"), Sort: ordered(1, "occurred_at", "event_id"),
	}, func(d grantDocument) {
		one[0] = toGrant(d)
		page(one[:])
	})
}

func (a account) Rollup(ctx context.Context) (xp.Rollup, error) {
	stored := xp.NoRollup()
	err := each(ctx, a.executor, find{
		Collection: rollups, Filter: playerKey{a.player}, Projection: only("cut", "totals"), Limit: 1,
	},
		func(d rollupDocument) { stored = xp.Rollup{Cut: units.Time(d.Value.Cut), Totals: d.Value.Totals} })
	return stored, err
}

func (a account) PutRollup(ctx context.Context, rollup xp.Rollup) error {
	return a.write(ctx, set(rollups, fromRollup(a.player, rollup)))
}

// Checkpoints makes a query with a limit for each page, because a cursor that is left early costs a round trip to
// close. A page starts again at the time of the last one seen, and is longer, so it always gets further.
func (a account) Checkpoints(ctx context.Context, visit func(xp.Checkpoint) bool) error {
	last := xp.Checkpoint{At: units.Forever, IsMarker: true}
	wanted := true
	for size := store.FirstCheckpointPage; ; size = store.NextPage(size) {
		found := 0
		err := each(ctx, a.executor, find{
			Collection: checkpoints, Limit: int64(size),
			Filter: bson.D{
				{Key: "player", Value: a.player},
				{Key: "at", Value: bson.D{{Key: "$lte", Value: bson.DateTime(last.At)}}},
			},
			Projection: only("at", "is_marker", "event_id", "cut", "totals"),
			Sort:       ordered(-1, "at", "is_marker", "event_id", "cut"),
		}, func(d checkpointDocument) {
			found++
			if c := toCheckpoint(d); wanted && xp.CompareCheckpoints(c, last) < 0 {
				last, wanted = c, visit(c)
			}
		})
		if err != nil || !wanted || found < size {
			return err
		}
	}
}

func (a account) PutCheckpoint(ctx context.Context, checkpoint xp.Checkpoint) error {
	return a.write(ctx, set(checkpoints, fromCheckpoint(a.player, checkpoint)))
}

func (a account) Level(ctx context.Context, mini string) (xp.LevelRow, error) {
	row := xp.LevelRow{Mini: mini}
	err := each(ctx, a.executor, find{
		Collection: levels, Filter: miniKey{a.player, mini}, Projection: only("mini", "level", "xp", "percent"),
		Limit: 1,
	},
		func(d levelDocument) { row = toLevel(d) })
	return row, err
}

func (a account) Levels(ctx context.Context) (rows []xp.LevelRow, err error) {
	err = each(ctx, a.executor, find{
		Collection: levels, Filter: playerKey{a.player}, Projection: only("mini", "level", "xp", "percent"),
		Sort: ordered(1, "mini"),
	},
		func(d levelDocument) { rows = append(rows, toLevel(d)) })
	return rows, err
}

func (a account) SwapLevel(ctx context.Context, seen, next xp.LevelRow) (bool, error) {
	swap := set(levels, fromLevel(a.player, next))
	if seen.Level == 0 {
		swap.change[0].Key = "$setOnInsert"
		outcome, err := a.update(ctx, swap)
		return outcome.inserted, err
	}
	swap.filter = fromLevel(a.player, seen)
	swap.upsert = false
	outcome, err := a.update(ctx, swap)
	return outcome.matched, err
}

func (a account) Increment(ctx context.Context, mini string, amount int64) error {
	return a.write(ctx, increment(a.player, xp.Total{Mini: mini, XP: amount}))
}

func (a account) Counters(ctx context.Context) (totals xp.Totals, err error) {
	err = each(ctx, a.executor, find{
		Collection: counters, Filter: playerKey{a.player}, Projection: only("mini", "xp"), Sort: ordered(1, "mini"),
	},
		func(d counterDocument) { totals = append(totals, xp.Total{Mini: d.Key.Mini, XP: d.Value.XP}) })
	return totals, err
}

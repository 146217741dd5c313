package mongo

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/leaderboard"
	"grind/service/store"
)

// boards implements leaderboard.Store. A table is a collection with a unique index on its key.
type boards struct {
	executor
	tables *boardTables
}

type boardTable struct {
	leaderboard.Layout
	key, returned    []leaderboard.Column
	sort, projection bson.D
}

type boardTables [leaderboard.TableCount]boardTable

func newBoardTables() *boardTables {
	var all boardTables
	for table := range leaderboard.TableCount {
		l := table.Layout()
		t := boardTable{Layout: l, key: slices.Concat(l.Partition, l.Order), returned: slices.Concat(l.Order, l.Values)}
		var names []string
		for _, column := range t.returned {
			names = append(names, column.Name)
		}
		t.projection = only(names...)
		t.sort = directions(l.Order)
		if leaderboard.Has(l.Partition, leaderboard.TierField) {
			t.sort = directions(t.key[len(l.Partition)-1:])
		}
		all[table] = t
	}
	return &all
}

// directions is the key of an index, or a sort that it can serve.
func directions(columns []leaderboard.Column) (key bson.D) {
	for _, column := range columns {
		direction := int32(1)
		if column.Field == leaderboard.ScoreField || column.Field == leaderboard.TierField {
			direction = -1
		}
		key = append(key, bson.E{Key: column.Name, Value: direction})
	}
	return key
}

// Boards returns one variant's database as a store of leaderboards.
func (s *Server) Boards(variant int) leaderboard.Store {
	return boards{s.databases[variant], newBoardTables()}
}

func fieldsOf(row *leaderboard.Row, columns []leaderboard.Column) bson.D {
	fields := make(bson.D, len(columns), len(columns)+1)
	for i, column := range columns {
		field := &fields[i]
		field.Key = column.Name
		switch column.Field {
		case leaderboard.TrackField:
			field.Value = row.Track
		case leaderboard.ModeField:
			field.Value = row.Mode
		case leaderboard.PlayerField:
			field.Value = row.Player
		case leaderboard.TierField:
			field.Value = row.Tier
		case leaderboard.ScoreField:
			field.Value = row.Score
		case leaderboard.ValueField:
			field.Value = row.Value
		case leaderboard.IDField:
			field.Value = binaryOf(row.ID)
		}
	}
	return fields
}

// put leans on the server, which itself tries an upsert again when it loses a race for its unique key.
func (t *boardTable) put(row *leaderboard.Row) update {
	change := bson.E{Key: "$set", Value: fieldsOf(row, t.Values)}
	if len(t.Values) == 0 { // releases before 5 refuse an empty change
		change = bson.E{Key: "$setOnInsert", Value: fieldsOf(row, t.key[:1])}
	}
	return update{collection: t.Name, filter: fieldsOf(row, t.key), change: bson.D{change}, upsert: true}
}

func (b boards) Put(ctx context.Context, table leaderboard.Table, row leaderboard.Row) error {
	_, err := b.update(ctx, b.tables[table].put(&row))
	return err
}

func (b boards) Delete(ctx context.Context, table leaderboard.Table, row leaderboard.Row) error {
	t := &b.tables[table]
	return b.delete(ctx, t.Name, fieldsOf(&row, t.key))
}

var errEnough = errors.New("the visitor wants no more")

func (b boards) Scan(
	ctx context.Context, table leaderboard.Table, query leaderboard.Query, visit func(*leaderboard.Row) bool,
) error {
	t := &b.tables[table]
	filter := fieldsOf(&leaderboard.Row{Board: query.Board, Player: query.Player}, t.Partition)
	if len(query.Tiers) > 0 {
		filter[len(filter)-1].Value = bson.D{{Key: "$in", Value: query.Tiers}}
	}
	if len(t.Order) > 0 {
		filter = append(filter, bson.E{
			Key: t.Order[0].Name, Value: bson.D{{Key: "$gte", Value: query.Low}, {Key: "$lte", Value: query.High}},
		})
	}
	f := find{Collection: t.Name, Filter: filter, Projection: t.projection, Sort: t.sort, Limit: int64(query.Limit)}
	if query.Limit == 0 {
		f.firstPage = store.FirstBoardPage
	}
	var row leaderboard.Row
	err := b.find(ctx, f, func(document bson.Raw) error {
		for _, column := range t.returned {
			decodeField(&row, column.Field, document.Lookup(column.Name))
		}
		if !visit(&row) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func decodeField(row *leaderboard.Row, field leaderboard.Field, value bson.RawValue) {
	switch field {
	case leaderboard.ScoreField:
		row.Score, _ = value.Int64OK()
	case leaderboard.ValueField:
		row.Value, _ = value.Int64OK()
	case leaderboard.PlayerField:
		row.Player, _ = value.StringValueOK()
	case leaderboard.ModeField:
		row.Mode, _ = value.StringValueOK()
	default:
		_, data, _ := value.BinaryOK()
		row.ID, _ = uuid.FromBytes(data)
	}
}

func boardSchema(tables []leaderboard.Table) (creates []createIndexes) {
	for _, table := range tables {
		l := table.Layout()
		creates = append(creates, createIndexes{
			l.Name, l.Comment,
			[]index{{Name: "key", Key: directions(slices.Concat(l.Partition, l.Order)), Unique: true}},
		})
	}
	if len(tables) > 0 {
		creates = append(creates, createIndexes{submissions, "Every submission, by its id and under its player",
			[]index{{Name: "plays", Key: append(ordered(1, "player"), newestFirst()...)}}})
	}
	return creates
}

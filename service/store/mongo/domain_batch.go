package mongo

import (
	"context"

	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"grind/service/leaderboard"
	"grind/service/profile"
)

// boardBatch implements leaderboard.Batch.
type boardBatch struct {
	*sender
	tables *boardTables
}

// NewBoardBatch starts a batch, whose rows are written as they are added.
func (s *Server) NewBoardBatch(ctx context.Context) leaderboard.Batch {
	return boardBatch{s.newSender(ctx), newBoardTables()}
}

func (b boardBatch) AddSubmission(s leaderboard.Submission) error {
	for _, d := range b.server.databases {
		b.insert(d, submissions, fromSubmission(&s))
	}
	return context.Cause(b.ctx)
}

func (b boardBatch) AddRow(variant int, table leaderboard.Table, row leaderboard.Row, deleted bool) error {
	switch d, t := b.server.databases[variant], &b.tables[table]; {
	case deleted:
		b.queue(destination{d, t.Name}, &driver.DeleteOneModel{Filter: fieldsOf(&row, t.key)})
	case len(t.Values) == 0:
		b.insert(d, t.Name, fieldsOf(&row, t.key))
	default:
		b.upsert(d, t.put(&row))
	}
	return context.Cause(b.ctx)
}

// profileBatch implements profile.Batch.
type profileBatch struct{ *sender }

// NewProfileBatch is NewBoardBatch for profiles.
func (s *Server) NewProfileBatch(ctx context.Context) profile.Batch {
	return profileBatch{s.newSender(ctx)}
}

func (b profileBatch) PutProfile(variant int, player string, state *profile.State) error {
	b.upsert(b.server.databases[variant],
		set(profileDocuments, document[playerKey, profileValue]{playerKey{player}, fromState(state)}))
	return context.Cause(b.ctx)
}

func (b profileBatch) PutDocument(variant int, list profile.List, items []profile.Item) error {
	value := listValue{make([]itemDocument, len(items))}
	for i := range items {
		value.Items[i] = fromItem(&items[i])
	}
	d := b.server.databases[variant]
	collection := collectionOf(profile.Nested, list.Kind)
	b.upsert(d, set(collection, document[listKey, listValue]{keyOf(list), value}))
	b.weigh(destination{d, collection}, list.DocumentBytes(items))
	return context.Cause(b.ctx)
}

func (b profileBatch) AddRecord(variant int, list profile.List, item profile.Item) error {
	d := b.server.databases[variant]
	collection := collectionOf(profile.Normalized, list.Kind)
	b.insert(d, collection, document[listKey, itemDocument]{keyOf(list), fromItem(&item)})
	b.weigh(destination{d, collection}, list.RecordBytes(&item))
	return context.Cause(b.ctx)
}

func (b profileBatch) AddMark(variant int, player string, mark int64) error {
	b.insert(b.server.databases[variant], olderMarks, fromMark(player, mark))
	return context.Cause(b.ctx)
}

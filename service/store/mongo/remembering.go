package mongo

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/profile"
)

// olderMarks holds {_id: {player, mark}} for each mark that has been pushed out of a profile, or is next to be.
const olderMarks = "older_marks"

// remembering is profiles that know a change again however many have followed it.
type remembering struct{ profiles }

// Increment lands only on the profile as it was read, so no mark can leave that before it has been filed.
func (r remembering) Increment(ctx context.Context, player string, c profile.Change) error {
	for {
		var seen profileValue
		err := each(ctx, r.executor, find{Collection: profileDocuments, Filter: playerKey{player}, Projection: only("changes", "marks"), Limit: 1},
			func(d profileValue) { seen = d })
		if err != nil {
			return err
		}
		isRepeat := slices.Contains(seen.Marks, c.Mark()) // whose update changes nothing, but waits for the write concern
		if len(seen.Marks) == profile.Remembered && !isRepeat {
			if known, err := r.recall(ctx, player, c.Mark(), seen.Marks[0]); known || err != nil {
				return err
			}
		}
		noneLeft := bson.E{Key: "changes", Value: bson.D{{Key: "$lte", Value: max(seen.Changes, profile.Remembered-1)}}}
		if applied, err := r.applyOnce(ctx, incrementIf(player, c, noneLeft)); applied || isRepeat || err != nil {
			return err
		}
	}
}

// recall looks for a mark among the older ones, and if it is new files the one that it will push out.
func (r remembering) recall(ctx context.Context, player string, mark, oldest int64) (known bool, _ error) {
	key := func(mark int64) bson.D {
		return bson.D{{Key: "_id", Value: bson.D{{Key: "player", Value: player}, {Key: "mark", Value: mark}}}}
	}
	err := r.find(ctx, find{Collection: olderMarks, Filter: key(mark), Projection: ordered(1, "_id"), Limit: 1}, func(bson.Raw) error { known = true; return nil })
	if known || err != nil {
		return known, err
	}
	return false, r.once(ctx, update{collection: olderMarks, filter: key(oldest), change: bson.D{{Key: "$setOnInsert", Value: bson.D{}}}})
}

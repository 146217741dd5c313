package mongo

import (
	"context"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/leaderboard"
	"grind/units"
)

const submissions = "submissions"

type submissionKey struct {
	ID bson.Binary `bson:"_id"`
}

type submissionValue struct {
	Track          string        `bson:"track"`
	Player         string        `bson:"player"`
	Modifiers      []string      `bson:"modifiers"`
	Difficulty     string        `bson:"difficulty"`
	Instrument     string        `bson:"instrument"`
	Score          int64         `bson:"score"`
	Stars          int64         `bson:"stars"`
	Accuracy       float64       `bson:"accuracy"`
	MissedNotes    int64         `bson:"missed_notes"`
	GhostNotes     int64         `bson:"ghost_notes"`
	MaxCombo       int64         `bson:"max_combo"`
	OverdriveCount int64         `bson:"overdrive_count"`
	Speed          int64         `bson:"speed"`
	PlayedAt       bson.DateTime `bson:"played_at"`
}

type submissionDocument = document[submissionKey, submissionValue]

func fromSubmission(s *leaderboard.Submission) submissionDocument {
	return submissionDocument{submissionKey{binaryOf(s.ID)}, submissionValue{
		s.Track, s.Player, s.Modifiers, s.Difficulty, s.Instrument, s.Score, s.Stars, s.Accuracy, s.MissedNotes,
		s.GhostNotes, s.MaxCombo,
		s.OverdriveCount, s.Speed, bson.DateTime(s.PlayedAt),
	}}
}

func toSubmission(d submissionDocument) leaderboard.Submission {
	v := &d.Value
	return leaderboard.Submission{
		ID: idOf(d.Key.ID), Track: v.Track, Player: v.Player, Modifiers: v.Modifiers, Difficulty: v.Difficulty,
		Instrument: v.Instrument,
		Score:      v.Score, Stars: v.Stars, Accuracy: v.Accuracy, MissedNotes: v.MissedNotes, GhostNotes: v.GhostNotes,
		MaxCombo:       v.MaxCombo,
		OverdriveCount: v.OverdriveCount, Speed: v.Speed, PlayedAt: units.Time(v.PlayedAt),
	}
}

func newestFirst() bson.D { return ordered(-1, "played_at", "_id") }

func (b boards) PutSubmission(ctx context.Context, s leaderboard.Submission) error {
	_, err := b.update(ctx, set(submissions, fromSubmission(&s)))
	return err
}

// PutPlay sends nothing: an index on the submissions does the work of a second table.
func (boards) PutPlay(context.Context, leaderboard.Submission) error { return nil }

func (b boards) Submission(ctx context.Context, id uuid.UUID) (s leaderboard.Submission, found bool, err error) {
	err = each(ctx, b.executor, find{
		Collection: submissions, Filter: submissionKey{binaryOf(id)}, Projection: bson.D{}, Limit: 1,
	},
		func(d submissionDocument) { s, found = toSubmission(d), true })
	return s, found, err
}

func (b boards) Plays(ctx context.Context, player string) (plays []leaderboard.Submission, err error) {
	err = each(ctx, b.executor, find{
		Collection: submissions, Filter: playerKey{player}, Projection: bson.D{}, Sort: newestFirst(),
		Limit: leaderboard.LastPlays,
	},
		func(d submissionDocument) { plays = append(plays, toSubmission(d)) })
	return plays, err
}

package postgres

import (
	"context"

	"github.com/google/uuid"

	"grind/service/leaderboard"
)

func submissionsTable() *table {
	return &table{
		name: "submissions", comment: "Every submission, by its id and under its player",
		key: []column{{"id", idType}},
		rest: []column{
			{"played_at", timeType}, {"score", intType}, {"stars", intType}, {"accuracy", "double precision"},
			{"missed_notes", intType}, {"ghost_notes", intType}, {"max_combo", intType}, {"overdrive_count", intType},
			{"speed", intType}, {"track", textType}, {"player", textType}, {"difficulty", textType},
			{"instrument", textType}, {"modifiers", "text[]"},
		},
		index: "player, played_at, id",
	}
}

func (v values) submission(s *leaderboard.Submission) values {
	return v.id(s.ID).time(s.PlayedAt).int(s.Score).int(s.Stars).float(s.Accuracy).
		int(s.MissedNotes).int(s.GhostNotes).int(s.MaxCombo).int(s.OverdriveCount).
		int(s.Speed).text(s.Track).text(s.Player).text(s.Difficulty).text(s.Instrument).texts(s.Modifiers)
}

func (r *row) submission() leaderboard.Submission {
	s := leaderboard.Submission{
		ID: r.id(), PlayedAt: r.time(), Score: r.int(), Stars: r.int(), Accuracy: r.float(),
		MissedNotes: r.int(), GhostNotes: r.int(), MaxCombo: r.int(), OverdriveCount: r.int(),
		Speed: r.int(), Track: r.text(), Player: r.text(), Difficulty: r.text(), Instrument: r.text(),
	}
	for _, modifier := range r.array() {
		s.Modifiers = append(s.Modifiers, string(modifier))
	}
	return s
}

const (
	selectSubmission = "SELECT * FROM submissions WHERE id = $1"
	selectPlays      = "SELECT * FROM submissions WHERE player = $1 ORDER BY played_at DESC, id DESC LIMIT $2"
)

func (b boards) PutSubmission(ctx context.Context, s leaderboard.Submission) error {
	return b.query(ctx, b.sql.putSubmission, values{}.submission(&s), nil)
}

// PutPlay sends nothing: an index on the submissions does the work of a second table.
func (boards) PutPlay(context.Context, leaderboard.Submission) error { return nil }

func (b boards) Submission(ctx context.Context, id uuid.UUID) (s leaderboard.Submission, found bool, err error) {
	err = b.query(ctx, selectSubmission, values{}.id(id), func(r *row) {
		s = r.submission()
		found = true
	})
	return s, found, err
}

func (b boards) Plays(ctx context.Context, player string) (plays []leaderboard.Submission, err error) {
	err = b.query(ctx, selectPlays, playerKey(player).int(leaderboard.LastPlays), func(r *row) {
		plays = append(plays, r.submission())
	})
	return plays, err
}

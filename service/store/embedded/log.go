package embedded

import (
	"context"
	"math"

	"github.com/cockroachdb/pebble/v2"
	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/units"
)

// The log of submissions is in the ledger tree, under two keys: a NUL and the id; and the player, the time and the id.

func appendSubmissionKey(key []byte, id uuid.UUID) []byte { return append(append(key, 0), id[:]...) }

func appendPlayKey(key []byte, s *leaderboard.Submission) []byte {
	return append(appendTime(appendName(key, s.Player), s.PlayedAt), s.ID[:]...)
}

func appendSubmission(b []byte, s *leaderboard.Submission) []byte {
	b = appendNumbers(append(b, s.ID[:]...), s.Score, s.Stars, int64(math.Float64bits(s.Accuracy)), s.MissedNotes,
		s.GhostNotes, s.MaxCombo,
		s.OverdriveCount, s.Speed, int64(s.PlayedAt))
	for _, name := range [...]string{s.Track, s.Player, s.Difficulty, s.Instrument} {
		b = appendText(b, name)
	}
	for _, modifier := range s.Modifiers {
		b = appendText(b, modifier)
	}
	return b
}

func decodeSubmission(r reader) leaderboard.Submission {
	s := leaderboard.Submission{ // calls in a literal are made from left to right
		ID: r.id(), Score: r.number(), Stars: r.number(), Accuracy: math.Float64frombits(uint64(r.number())),
		MissedNotes: r.number(),
		GhostNotes:  r.number(), MaxCombo: r.number(), OverdriveCount: r.number(), Speed: r.number(),
		PlayedAt: units.Time(r.number()),
	}
	for _, name := range [...]*string{&s.Track, &s.Player, &s.Difficulty, &s.Instrument} {
		*name = string(r.text())
	}
	for len(r) > 0 {
		s.Modifiers = append(s.Modifiers, string(r.text()))
	}
	return s
}

func (b boards) PutSubmission(_ context.Context, s leaderboard.Submission) error {
	return b.store.ledger.Set(appendSubmissionKey(nil, s.ID), appendSubmission(make([]byte, 0, 128), &s), pebble.NoSync)
}

func (b boards) PutPlay(_ context.Context, s leaderboard.Submission) error {
	return b.store.ledger.Set(appendPlayKey(make([]byte, 0, 48), &s), appendSubmission(make([]byte, 0, 128), &s),
		pebble.NoSync)
}

func (b boards) Submission(_ context.Context, id uuid.UUID) (s leaderboard.Submission, found bool, err error) {
	err = b.store.ledger.get(appendSubmissionKey(nil, id), b.onScan, func(value reader) {
		s, found = decodeSubmission(value), true
	})
	return s, found, err
}

func (b boards) Plays(ctx context.Context, player string) (plays []leaderboard.Submission, err error) {
	start := appendName(nil, player)
	err = b.store.ledger.scan(ctx, &pebble.IterOptions{LowerBound: start, UpperBound: after(start)}, b.onScan,
		func(rows *pebble.Iterator, _ *decoder) {
			for more := rows.Last(); more; more = len(plays) < leaderboard.LastPlays && rows.Prev() {
				plays = append(plays, decodeSubmission(rows.Value()))
			}
		})
	return plays, err
}

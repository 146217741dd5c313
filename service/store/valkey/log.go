package valkey

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"
	driver "github.com/valkey-io/valkey-go"

	"grind/service/leaderboard"
)

// separator is between the fields of a stored submission. No name holds one.
const separator = "\x00"

func textsOf(s *leaderboard.Submission) []*string {
	return []*string{&s.Track, &s.Player, &s.Difficulty, &s.Instrument}
}

func numbersOf(s *leaderboard.Submission) []*int64 {
	return []*int64{
		&s.Score, &s.Stars, &s.MissedNotes, &s.GhostNotes, &s.MaxCombo, &s.OverdriveCount, &s.Speed,
		(*int64)(&s.PlayedAt),
	}
}

// encode leaves out the names of the fields, which would double the memory that the log takes. It begins with the bytes
// of the id, so that plays of one millisecond sort by those.
func encode(s *leaderboard.Submission) string {
	text := append(make([]byte, 0, 160), s.ID[:]...)
	text = strconv.AppendFloat(text, s.Accuracy, 'g', -1, 64)
	for _, number := range numbersOf(s) {
		text = strconv.AppendInt(append(text, separator...), *number, 10)
	}
	for _, name := range textsOf(s) {
		text = append(append(text, separator...), *name...)
	}
	for _, modifier := range s.Modifiers {
		text = append(append(text, separator...), modifier...)
	}
	return string(text)
}

func decode(text string) (s leaderboard.Submission, err error) {
	numbers, texts := numbersOf(&s), textsOf(&s)
	fields := strings.Split(text[copy(s.ID[:], text):], separator)
	if len(fields) < 1+len(numbers)+len(texts) {
		return s, fmt.Errorf("%.60q is not a submission", text)
	}
	s.Accuracy, err = strconv.ParseFloat(fields[0], 64)
	fields = fields[1:]
	for i, number := range numbers {
		parsed, invalid := strconv.ParseInt(fields[i], 10, 64)
		*number, err = parsed, errors.Join(err, invalid)
	}
	fields = fields[len(numbers):]
	for i, name := range texts {
		*name = fields[i]
	}
	s.Modifiers = append(s.Modifiers, fields[len(texts):]...)
	return s, err
}

func (k *keySpace) submissionKey(id uuid.UUID) string { return k.prefix + "submission:" + id.String() }

func (k *keySpace) playsKey(player string) string { return k.prefix + "plays:" + player }

func (k *keySpace) putSubmission(s *leaderboard.Submission, encoded string) []string {
	return []string{"SET", k.submissionKey(s.ID), encoded}
}

func (k *keySpace) putPlay(s *leaderboard.Submission, encoded string) []string {
	return []string{"ZADD", k.playsKey(s.Player), strconv.FormatInt(int64(s.PlayedAt), 10), encoded}
}

func (b boards) PutSubmission(ctx context.Context, s leaderboard.Submission) error {
	return b.write(ctx, b.putSubmission(&s, encode(&s)))
}

func (b boards) PutPlay(ctx context.Context, s leaderboard.Submission) error {
	return b.write(ctx, b.putPlay(&s, encode(&s)))
}

func (b boards) Submission(ctx context.Context, id uuid.UUID) (s leaderboard.Submission, found bool, _ error) {
	text, err := b.do(ctx, "GET", b.submissionKey(id)).ToString()
	if driver.IsValkeyNil(err) {
		return s, false, nil
	} else if err != nil {
		return s, false, err
	}
	s, err = decode(text)
	return s, err == nil, err
}

func (b boards) Plays(ctx context.Context, player string) (plays []leaderboard.Submission, _ error) {
	last := strconv.Itoa(leaderboard.LastPlays - 1)
	texts, err := b.do(ctx, "ZRANGE", b.playsKey(player), "0", last, "REV").AsStrSlice()
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		played, err := decode(text)
		if err != nil {
			return nil, err
		}
		plays = append(plays, played)
	}
	return plays, nil
}

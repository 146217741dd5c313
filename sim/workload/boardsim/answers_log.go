package boardsim

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"grind/service/leaderboard"
	"grind/sim/answers"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// logAnswer is the submissions that a read returned.
type logAnswer []leaderboard.Submission

// AppendTo implements answers.Answer. It keeps their number, and a hash of all their fields.
func (a logAnswer) AppendTo(record []byte) []byte {
	start := len(record)
	for i := range a { // the end of the record serves as room to lay the fields out
		s := &a[i]
		record = answers.AppendNumbers(append(record, s.ID[:]...), s.Score, s.Stars,
			int64(math.Float64bits(s.Accuracy)),
			s.MissedNotes, s.GhostNotes, s.MaxCombo, s.OverdriveCount, s.Speed, int64(s.PlayedAt),
			int64(len(s.Modifiers)))
		for _, text := range [...]string{s.Track, s.Player, s.Difficulty, s.Instrument} {
			record = answers.AppendText(record, text)
		}
		for _, modifier := range s.Modifiers {
			record = answers.AppendText(record, modifier)
		}
	}
	hash := xxh3.Hash(record[start:])
	return answers.AppendNumbers(record[:start], int64(len(a)), int64(hash))
}

// logTruth implements answers.Truth for one player's submissions.
type logTruth struct {
	workload  *Workload
	player    int // among all the traffic's
	delivered []traffic.Delivery
	last      []leaderboard.Submission
}

func (w *Workload) logTruthBefore(player int, before units.Time) (answers.Truth, error) {
	history, err := w.Source.History(player, before, nil)
	t := &logTruth{workload: w, player: w.amongAll(player), delivered: history}
	t.last = oracle.LastPlays(w.submissions(t.player, history))
	return t, err
}

func (t *logTruth) Add(d traffic.Addressed) {
	t.delivered = append(t.delivered, d.Delivery)
	t.last = oracle.LastPlays(append(slices.Clone(t.last), t.workload.source.Submission(t.player, &d.Event)))
}

func (t *logTruth) Clone() answers.Truth {
	return &logTruth{t.workload, t.player, slices.Clip(t.delivered), t.last}
}

func (t *logTruth) expected(read *answers.Read) logAnswer {
	if read.N%kindsOfRead == readPlays {
		return t.last
	}
	for _, d := range slices.Backward(t.delivered) { // since reads are mostly of recent submissions
		if d.ID == read.About.ID {
			return oracle.LastPlays([]leaderboard.Submission{t.workload.source.Submission(t.player, &d.Event)})
		}
	}
	return nil
}

func (t *logTruth) Check(read *answers.Read) answers.Verdict {
	return answers.VerdictOf(bytes.Equal(t.expected(read).AppendTo(nil), read.Answer))
}

func (t *logTruth) Explain(read *answers.Read) string {
	player := t.workload.names[t.player]
	in := answers.Decoder(read.Answer)
	shown, expected := in.Number(), len(t.expected(read))
	if shown == int64(expected) {
		return player + " was shown submissions that were not as they had sent them."
	}
	return fmt.Sprintf("%s was shown %d of their submissions, and should have seen %d.", player, shown, expected)
}

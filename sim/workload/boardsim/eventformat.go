package boardsim

import (
	"strconv"

	"grind/scenarios/config"
	"grind/service/leaderboard"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// eventFormat is that of a file of submissions. Its limits are those of grind serve, so that a file plays on any store.
func eventFormat(*config.Scenario) eventfile.Format {
	const mostModifiers, mostNotes = 16, 1_000_000_000
	detail := func(name string, kind eventfile.Kind, usual string, most int64) eventfile.Column {
		return eventfile.Column{Name: name, Kind: kind, Need: eventfile.Incidental, Default: usual, Most: most}
	}
	return eventfile.Format{Columns: []eventfile.Column{
		{Name: "id", Aliases: []string{"event_id"}, Kind: eventfile.EventID, Need: eventfile.Optional},
		{Name: "track", Kind: eventfile.Name},
		{Name: "player", Kind: eventfile.Player},
		{Name: "modifiers", Kind: eventfile.NameSet, Need: eventfile.Optional, Most: mostModifiers},
		{Name: "difficulty", Kind: eventfile.Name, Need: eventfile.Optional, Default: "any"},
		{Name: "instrument", Kind: eventfile.Name, Need: eventfile.Optional, Default: "any"},
		{Name: "score", Kind: eventfile.Whole, Most: leaderboard.MaxScore},
		detail("stars", eventfile.Whole, "0", 100),
		detail("accuracy", eventfile.Fraction, "0", 100),
		detail("missed_notes", eventfile.Whole, "0", mostNotes),
		detail("ghost_notes", eventfile.Whole, "0", mostNotes),
		detail("max_combo", eventfile.Whole, "0", mostNotes),
		detail("overdrive_count", eventfile.Whole, "0", mostNotes),
		detail("speed", eventfile.Whole, "100", mostNotes),
		{Name: "played_at", Aliases: []string{"occurred_at"}, Kind: eventfile.OccurredAt},
		{Name: "delivered_at", Kind: eventfile.DeliveredAt, Need: eventfile.Optional},
	}}
}

// EventValues implements workload.Workload.
func (w *Workload) EventValues(d *traffic.Addressed) []string {
	s := w.source.Submission(d.Player, &d.Event)
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	return []string{
		s.Track, eventfile.JoinNames(s.Modifiers), s.Difficulty, s.Instrument, whole(s.Score),
		whole(s.Stars), strconv.FormatFloat(s.Accuracy, 'f', -1, 64), whole(s.MissedNotes), whole(s.GhostNotes),
		whole(s.MaxCombo), whole(s.OverdriveCount), whole(s.Speed),
	}
}

// unpackSubmission reads an imported event, all but its player.
func unpackSubmission(event *traffic.Event) leaderboard.Submission {
	v := eventfile.Unpack(event)
	return leaderboard.Submission{
		ID: event.ID, PlayedAt: event.Time,
		Track: v.Text(), Modifiers: v.Names(), Difficulty: v.Text(), Instrument: v.Text(), Score: v.Whole(),
		Stars: v.Whole(), Accuracy: v.Fraction(), MissedNotes: v.Whole(), GhostNotes: v.Whole(),
		MaxCombo: v.Whole(), OverdriveCount: v.Whole(), Speed: v.Whole(),
	}
}

// boardKey is an imported event's track, modifiers, difficulty and instrument, as they were packed.
type boardKey [4]string

// unpackScore reads no more of an imported event than a board needs.
func unpackScore(event *traffic.Event) (boardKey, int64) {
	v := eventfile.Unpack(event)
	return boardKey{v.Text(), v.Text(), v.Text(), v.Text()}, v.Whole()
}

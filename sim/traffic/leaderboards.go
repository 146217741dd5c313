package traffic

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"grind/service/leaderboard"
	"grind/units"
)

const (
	maxTracks, maxLaunchPlays = 10_000, 1_000
	favouriteBoards           = 3
	// launchTrack is the number of the track that comes out on launch day. The others follow, most played first.
	launchTrack = 0
	// launchMark stands in an event's Mini for a play of that track.
	launchMark = "launch"
)

// LeaderboardConfig describes what is played, where Config says by whom and when.
type LeaderboardConfig struct {
	Tracks units.Count `yaml:"tracks" json:"tracks"`
	Modes  units.Count `yaml:"modes" json:"modes"` // ways to play each: a difficulty, an instrument and modifiers
	// Replays is the share of plays that are on one of the player's few favourite boards.
	Replays units.Share `yaml:"replays" json:"replays"`
	Launch  Launch      `yaml:"launch" json:"launch"`
}

// Launch is a new track, and a day of plays on it that come on top of the usual ones.
type Launch struct {
	Day     units.Count `yaml:"day" json:"day"` // from 1; 0 means the last
	Players units.Share `yaml:"players" json:"players"`
	Plays   units.Count `yaml:"plays" json:"plays"` // that each of them makes, on average
}

// DefaultLeaderboards has a launch on the last day.
func DefaultLeaderboards() LeaderboardConfig {
	return LeaderboardConfig{
		Tracks: 100, Modes: units.Count(len(modes())), Replays: 0.5, Launch: Launch{Players: 0.5, Plays: 2},
	}
}

// Check calls invalid with the key and the reason for each setting that cannot be used.
func (c LeaderboardConfig) Check(weeks units.Count, invalid func(key, reason string)) {
	checkCount(invalid, "tracks", c.Tracks, maxTracks)
	checkCount(invalid, "modes", c.Modes, units.Count(len(modes())))
	checkCount(invalid, "launch.plays", c.Launch.Plays, maxLaunchPlays)
	if c.Launch.Day > 7*weeks {
		invalid("launch.day", fmt.Sprintf("is after the last of the %d weeks", weeks))
	}
}

type mode struct {
	difficulty, instrument string
	modifiers              []string
	worth                  int64 // in percent of the track's points
}

// modes are in falling order of popularity.
func modes() (all []mode) {
	for _, modifiers := range [][]string{nil, {"all-taps", "double-notes"}} {
		for _, instrument := range []string{"guitar", "drums"} {
			for i, difficulty := range []string{"expert", "hard", "medium"} {
				all = append(all, mode{difficulty, instrument, modifiers, int64(100 - 25*i)})
			}
		}
	}
	return all
}

// Plays is a Source whose events are plays of tracks: generated, or read from a file.
type Plays interface {
	Source
	// Boards is how many boards there are. They are numbered from 0, and those of one track have consecutive numbers.
	Boards() int
	BoardAt(number int) leaderboard.Board
	// Outcome is the part of Submission that a board needs, and is quicker.
	Outcome(player int, event *Event) Outcome
	Submission(player int, event *Event) leaderboard.Submission
	// LaunchStart is when the day of a new track's launch begins, or Forever.
	LaunchStart() units.Time
}

// Leaderboards generates Plays. Tracks and modes are both chosen by Zipf's law.
type Leaderboards struct {
	*Generator
	launchStart             units.Time // when launch day begins, or Forever
	played                  LeaderboardConfig
	launch                  *Generator
	modes                   []mode
	trackPicker, modePicker *weighted
}

// NewLeaderboards takes configs that have passed Check.
func NewLeaderboards(config Config, played LeaderboardConfig, seed uint64) *Leaderboards {
	l := &Leaderboards{
		Generator: NewGenerator(config, seed), launchStart: units.Forever, played: played,
		modes: modes()[:played.Modes], trackPicker: newZipf(int(played.Tracks)), modePicker: newZipf(int(played.Modes)),
	}
	if played.Launch.Players > 0 {
		day := played.Launch.Day
		if day == 0 {
			day = 7 * config.Weeks
		}
		config.PerWeek = 7 * played.Launch.Plays
		config.Joining = 0
		config.Leaving = 0
		config.Shape = Shape{}
		l.launchStart = Start.Add(units.Duration(day-1) * units.Day)
		l.launch = NewGenerator(config, ^seed)
	}
	return l
}

// Size implements Source.
func (l *Leaderboards) Size() int64 {
	launch := l.played.Launch
	return l.Generator.Size() + int64(float64(l.Players())*float64(launch.Players)*float64(launch.Plays))
}

// appendLaunch adds the deliveries of a player's plays of the new track, in no order.
func (l *Leaderboards) appendLaunch(all []Delivery, player int) []Delivery {
	if d := newDice(l.seed, forLaunch, player, 0); !d.chance(l.played.Launch.Players) {
		return all
	}
	var s scratch
	t := l.launch.traits(player)
	day := int(l.launchStart.Sub(Start) / units.Day)
	t.datacenter = l.traits(player).datacenter
	l.launch.play(&t, day, &s)
	for i := range s.events {
		s.events[i].Mini = launchMark
	}
	all = l.launch.deliver(&t, day, &s, all)
	return append(all, s.late...)
}

// History implements Source.
func (l *Leaderboards) History(player int, until units.Time, buffer []Delivery) ([]Delivery, error) {
	history, err := l.Generator.History(player, until, buffer)
	if until > l.launchStart {
		history = Before(mergeLate(history, l.appendLaunch(nil, player)), until)
	}
	return history, err
}

// Stream implements Source.
func (l *Leaderboards) Stream(ctx context.Context, extra []Addressed, emit func(Addressed, string) error) error {
	for player := 0; player < l.Players() && l.launch != nil; player++ {
		for _, d := range l.appendLaunch(nil, player) {
			extra = append(extra, Addressed{Delivery: d, Player: player})
		}
	}
	return l.Generator.Stream(ctx, extra, emit)
}

func trackName(track int) string {
	if track == launchTrack {
		return "new-single"
	}
	return fmt.Sprintf("track-%03d", track)
}

// Boards implements Plays. It counts the launch's, and those that nobody plays.
func (l *Leaderboards) Boards() int { return (1 + int(l.played.Tracks)) * len(l.modes) }

// BoardAt implements Plays.
func (l *Leaderboards) BoardAt(number int) leaderboard.Board {
	m := &l.modes[number%len(l.modes)]
	return leaderboard.NewBoard(trackName(number/len(l.modes)), m.difficulty, m.instrument, m.modifiers)
}

// LaunchStart implements Plays.
func (l *Leaderboards) LaunchStart() units.Time { return l.launchStart }

// Outcome is what an event puts on a board.
type Outcome struct {
	Board int // its number
	Score int64

	// Only generated plays have these.
	track, mode int
	form        int64 // how well it was played, in millionths
}

// Outcome picks the board by the player and the time, so that plays in one millisecond are on one board, and race.
func (l *Leaderboards) Outcome(player int, event *Event) (o Outcome) {
	choice := diceFor(l.seed, forBoard, uint64(player), uint64(event.Time))
	if event.Mini == launchMark {
		choice = diceFor(l.seed, forFavourite, uint64(player), 0)
	} else if choice.chance(l.played.Replays) {
		choice = diceFor(l.seed, forFavourite, uint64(player), uint64(choice.below(favouriteBoards)))
	}
	o.track = 1 + l.trackPicker.pick(&choice)
	o.mode = l.modePicker.pick(&choice)
	if event.Mini == launchMark {
		o.track = launchTrack
	}
	o.Board = o.track*len(l.modes) + o.mode
	talent := diceFor(l.seed, forSkill, uint64(player), 0)
	luck := eventDice(l.seed, forScore, event)
	o.form = int64(300_000 + talent.below(280_000) + talent.below(280_000) + luck.below(140_000))
	o.Score = int64(200_000+o.track*7919%300_000) * l.modes[o.mode].worth * o.form / 100e6
	return o
}

// Submission returns all that the game sends of an event. Its modifiers come in either order.
func (l *Leaderboards) Submission(player int, event *Event) leaderboard.Submission {
	const notes = 800
	o := l.Outcome(player, event)
	d := eventDice(l.seed, forDetails, event)
	m := &l.modes[o.mode]
	missed := notes * (1e6 - o.form) / 4e6
	s := leaderboard.Submission{
		ID: event.ID, Player: l.Name(player), PlayedAt: event.Time,
		Track: trackName(o.track), Difficulty: m.difficulty, Instrument: m.instrument,
		Modifiers: slices.Clone(m.modifiers),
		Score:     o.Score, Stars: 1 + o.form/180_000, Speed: 100,
		Accuracy: float64(100*(notes-missed)) / notes, MissedNotes: missed,
		GhostNotes:     int64(d.below(30)),
		MaxCombo:       notes/(missed+1) + int64(d.below(50)),
		OverdriveCount: int64(d.below(9)),
	}
	if d.below(2) == 0 {
		slices.Reverse(s.Modifiers)
	}
	if player < 0 { // guests have boards of their own
		s.Track = "guest-" + s.Track
	}
	return s
}

func eventDice(seed uint64, p purpose, event *Event) dice {
	return diceFor(seed, p, binary.BigEndian.Uint64(event.ID[:]), binary.BigEndian.Uint64(event.ID[8:]))
}

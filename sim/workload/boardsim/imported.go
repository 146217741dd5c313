package boardsim

import (
	"cmp"
	"maps"
	"slices"

	"grind/input"
	"grind/service/leaderboard"
	"grind/sim/traffic"
	"grind/units"
)

// maxImportedBoards bounds the boards of a file, whose names are all held in memory.
const maxImportedBoards = 1_000_000

// guestTrackPrefix gives guests boards of their own. No name that is read from a file holds a no-break space.
const guestTrackPrefix = "guest\u00a0"

// importedPlays implements traffic.Plays for event files. Its boards are those that the files name.
type importedPlays struct {
	traffic.Source
	boards  []leaderboard.Board
	numbers map[boardKey]int
}

// playsOf takes all the traffic, whether it is generated or was read with eventFormat.
func playsOf(whole traffic.Source) (traffic.Plays, error) {
	if generated, is := whole.(traffic.Plays); is {
		return generated, nil
	}
	found, err := findBoards(whole)
	if err != nil {
		return nil, err
	}
	inOrder := slices.SortedFunc(maps.Keys(found), func(a, b boardKey) int {
		x, y := found[a], found[b]
		return cmp.Or(cmp.Compare(x.Track, y.Track), cmp.Compare(x.Mode, y.Mode))
	})
	plays := &importedPlays{Source: whole, numbers: make(map[boardKey]int, len(found))}
	for number, key := range inOrder {
		plays.numbers[key] = number
		plays.boards = append(plays.boards, found[key])
	}
	return plays, nil
}

func findBoards(source traffic.Source) (_ map[boardKey]leaderboard.Board, err error) {
	found := map[boardKey]leaderboard.Board{}
	var history []traffic.Delivery
	for player := range source.Players() {
		if history, err = source.History(player, units.Forever, history); err != nil {
			return nil, err
		}
		for i := range history {
			key, _ := unpackScore(&history[i].Event)
			if _, known := found[key]; !known {
				found[key] = new(unpackSubmission(&history[i].Event)).Board()
			}
		}
		if len(found) > maxImportedBoards {
			return nil, input.Errorf("the events are on more than %d boards, which is the limit", maxImportedBoards)
		}
	}
	return found, nil
}

func (p *importedPlays) Boards() int { return len(p.boards) }

func (p *importedPlays) BoardAt(number int) leaderboard.Board { return p.boards[number] }

func (*importedPlays) LaunchStart() units.Time { return units.Forever }

func (p *importedPlays) Outcome(_ int, event *traffic.Event) traffic.Outcome {
	key, score := unpackScore(event)
	return traffic.Outcome{Board: p.numbers[key], Score: score}
}

func (p *importedPlays) Submission(player int, event *traffic.Event) leaderboard.Submission {
	s := unpackSubmission(event)
	s.Player = p.Name(player)
	if traffic.IsGuest(player) {
		s.Track = guestTrackPrefix + s.Track
	}
	return s
}

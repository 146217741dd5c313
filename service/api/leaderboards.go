package api

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/service/receipt"
)

const longestPage = 10_000

type submission struct {
	ID             eventID `json:"id"`
	Track          name    `json:"track"`
	Player         name    `json:"player"`
	Modifiers      []name  `json:"modifiers" required:"false" maxItems:"16" doc:"A set, in any order"`
	Difficulty     name    `json:"difficulty"`
	Instrument     name    `json:"instrument"`
	Score          int64   `json:"score" minimum:"0" maximum:"1000000000000"`
	Stars          int64   `json:"stars" required:"false" minimum:"0" maximum:"100"`
	Accuracy       float64 `json:"accuracy" required:"false" minimum:"0" maximum:"100" doc:"In percent"`
	MissedNotes    int64   `json:"missed_notes" required:"false" minimum:"0" maximum:"1000000000"`
	GhostNotes     int64   `json:"ghost_notes" required:"false" minimum:"0" maximum:"1000000000"`
	MaxCombo       int64   `json:"max_combo" required:"false" minimum:"0" maximum:"1000000000"`
	OverdriveCount int64   `json:"overdrive_count" required:"false" minimum:"0" maximum:"1000000000"`
	Speed          int64   `json:"speed" required:"false" minimum:"0" maximum:"1000000000" doc:"In percent"`
	PlayedAt       moment  `json:"played_at" doc:"The same on every delivery"`
}

func fromSubmission(s leaderboard.Submission) submission {
	return submission{
		eventID{s.ID}, name(s.Track), name(s.Player), append([]name{}, convert[name](s.Modifiers)...),
		name(s.Difficulty), name(s.Instrument),
		s.Score, s.Stars, s.Accuracy, s.MissedNotes, s.GhostNotes, s.MaxCombo, s.OverdriveCount, s.Speed,
		moment{s.PlayedAt},
	}
}

func toSubmission(s submission) leaderboard.Submission {
	return leaderboard.Submission{
		ID: s.ID.UUID, Track: string(s.Track), Player: string(s.Player), Modifiers: convert[string](s.Modifiers),
		Difficulty: string(s.Difficulty),
		Instrument: string(s.Instrument), Score: s.Score, Stars: s.Stars, Accuracy: s.Accuracy,
		MissedNotes: s.MissedNotes, GhostNotes: s.GhostNotes,
		MaxCombo: s.MaxCombo, OverdriveCount: s.OverdriveCount, Speed: s.Speed, PlayedAt: s.PlayedAt.Time,
	}
}

// OfBoard is the query that names a board.
type OfBoard struct {
	Track      name   `query:"track" required:"true"`
	Difficulty name   `query:"difficulty" required:"true"`
	Instrument name   `query:"instrument" required:"true"`
	Modifiers  []name `query:"modifier,explode" maxItems:"16" doc:"Once for each, in any order"`
}

func (q OfBoard) board() leaderboard.Board {
	return leaderboard.NewBoard(string(q.Track), string(q.Difficulty), string(q.Instrument),
		convert[string](q.Modifiers))
}

type (
	topQuery struct {
		OfBoard
		Skip  int `query:"skip" minimum:"0" maximum:"1000000000"`
		Limit int `query:"limit" minimum:"1" maximum:"10000" default:"100"`
	}
	rankQuery struct {
		OfBoard
		OfPlayer
	}
	aroundQuery struct {
		OfBoard
		OfPlayer
		Reach int `query:"reach" minimum:"1" maximum:"100" default:"5" doc:"Places on each side"`
	}
	submissionQuery struct {
		ID eventID `query:"id" required:"true"`
	}

	entries struct {
		Entries []leaderboard.Entry `json:"entries" nullable:"false"`
	}
	plays struct {
		Plays []submission `json:"plays" nullable:"false"`
	}
)

func (s *server) serveLeaderboards() {
	around := func(ctx context.Context, q OfBoard, player name, reach int) ([]leaderboard.Entry, error) {
		found, err := s.Boards.Around(ctx, q.board(), string(player), reach)
		if err == nil && len(found) == 0 {
			err = huma.Error404NotFound("the player has no score on that board")
		}
		return found, err
	}
	post(s, postScore, s.BoardStorage, func(in *body[submission]) (write, error) {
		played := toSubmission(in.Body)
		return write{
			receipt.OfSubmission(played), func(ctx context.Context) error { return s.Boards.Submit(ctx, played) },
		}, nil
	})
	get(s, getTop, func(ctx context.Context, q *topQuery) (entries, error) {
		found, err := s.Boards.Page(ctx, q.board(), q.Skip, q.Limit)
		return entries{append([]leaderboard.Entry{}, found...)}, err
	})
	get(s, getRank, func(ctx context.Context, q *rankQuery) (leaderboard.Entry, error) {
		found, err := around(ctx, q.OfBoard, q.Player, 0)
		return append(found, leaderboard.Entry{})[0], err
	})
	get(s, getAround, func(ctx context.Context, q *aroundQuery) (entries, error) {
		found, err := around(ctx, q.OfBoard, q.Player, q.Reach)
		return entries{found}, err
	})
	get(s, getPlays, func(ctx context.Context, q *OfPlayer) (plays, error) {
		found, err := s.Boards.Plays(ctx, string(q.Player))
		answer := plays{make([]submission, len(found))}
		for i := range found {
			answer.Plays[i] = fromSubmission(found[i])
		}
		return answer, err
	})
	get(s, getSubmission, func(ctx context.Context, q *submissionQuery) (submission, error) {
		stored, found, err := s.Boards.Submission(ctx, q.ID.UUID)
		if err == nil && !found {
			err = huma.Error404NotFound("no submission has that id")
		}
		return fromSubmission(stored), err
	})
}

// boardClient implements leaderboard.Service.
type boardClient struct{ *Client }

// Boards returns the service's leaderboards.
func (c *Client) Boards() leaderboard.Service { return boardClient{c} }

func (c boardClient) Submit(ctx context.Context, s leaderboard.Submission) error {
	s.ID = c.scrambled(s.ID)
	s.Track = c.prefix + s.Track
	s.Player = c.prefix + s.Player
	return c.post(ctx, postScore, nil, fromSubmission(s))
}

func (c boardClient) unprefixed(sent submission) leaderboard.Submission {
	s := toSubmission(sent)
	s.ID = c.scrambled(s.ID)
	s.Track = strings.TrimPrefix(s.Track, c.prefix)
	s.Player = strings.TrimPrefix(s.Player, c.prefix)
	return s
}

func (c boardClient) query(board leaderboard.Board) url.Values {
	difficulty, instrument, modifiers := board.Played()
	return url.Values{
		"track": {c.prefix + board.Track}, "difficulty": {difficulty}, "instrument": {instrument},
		"modifier": modifiers,
	}
}

func (c boardClient) named(found []leaderboard.Entry, err error) ([]leaderboard.Entry, error) {
	if errors.Is(err, errNotFound) {
		return nil, nil
	}
	for i := range found {
		found[i].Player = strings.TrimPrefix(found[i].Player, c.prefix)
	}
	return found, err
}

func (c boardClient) Page(
	ctx context.Context, board leaderboard.Board, skip, limit int,
) (all []leaderboard.Entry, _ error) {
	for query := c.query(board); ; {
		var page entries
		query.Set("skip", strconv.Itoa(skip+len(all)))
		query.Set("limit", strconv.Itoa(min(limit-len(all), longestPage)))
		err := c.get(ctx, getTop, query, &page)
		all = append(all, page.Entries...)
		if err != nil || len(page.Entries) < longestPage || len(all) == limit {
			return c.named(all, err)
		}
	}
}

func (c boardClient) Around(
	ctx context.Context, board leaderboard.Board, player string, reach int,
) ([]leaderboard.Entry, error) {
	query := c.query(board)
	found := entries{make([]leaderboard.Entry, 1)}
	query.Set("player", c.prefix+player)
	if reach == 0 {
		return c.named(found.Entries, c.get(ctx, getRank, query, &found.Entries[0]))
	}
	query.Set("reach", strconv.Itoa(reach))
	err := c.get(ctx, getAround, query, &found)
	return c.named(found.Entries, err)
}

func (c boardClient) Plays(ctx context.Context, player string) (all []leaderboard.Submission, err error) {
	var found plays
	err = c.get(ctx, getPlays, url.Values{"player": {c.prefix + player}}, &found)
	for _, s := range found.Plays {
		all = append(all, c.unprefixed(s))
	}
	return all, err
}

func (c boardClient) Submission(ctx context.Context, id uuid.UUID) (leaderboard.Submission, bool, error) {
	var found submission
	err := c.get(ctx, getSubmission, url.Values{"id": {c.scrambled(id).String()}}, &found)
	if errors.Is(err, errNotFound) {
		return leaderboard.Submission{}, false, nil
	}
	return c.unprefixed(found), err == nil, err
}

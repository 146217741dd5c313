// Package api is the reference service over HTTP, and a client of it. Names travel in queries and bodies, never in
// paths, where a proxy could take a slash or a dot for part of the route.
package api

import (
	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"grind/units"
)

// ClockHeader sets the time of an XP request, on a service that was started for simulation.
const ClockHeader = "Grind-Now"

// TokenVariable is where the service, the client and an exported script each look for the token.
const TokenVariable = "GRIND_TOKEN"

// Info is what a service says of itself.
type Info struct {
	Version    string `json:"version"`
	Store      string `json:"store" doc:"The database and its version"`
	Simulation bool   `json:"simulation" doc:"Whether callers may set the clock"`

	XP           string         `json:"xp" doc:"The design"`
	Period       units.Duration `json:"period" doc:"Between runs of its job; 0s if it has none"`
	Grace        units.Duration `json:"grace"`
	Skew         units.Duration `json:"skew"`
	Leaderboards string         `json:"leaderboards" doc:"The design"`
	Profiles     string         `json:"profiles" doc:"The design; empty if the store cannot hold profiles"`
}

// route is an operation that the server and the client agree on.
type route struct{ name, path, summary string }

var (
	getInfo       = route{"info", "/v1/info", "The designs and the store"}
	postGrant     = route{"grant", "/v1/grants", "Give XP to one of a player's minis"}
	getXP         = route{"xp", "/v1/xp", "A player's XP and levels"}
	postScore     = route{"submit", "/v1/submissions", "Submit a play of a track"}
	getSubmission = route{"submission", "/v1/submission", "A submission, by its id"}
	getPlays      = route{"plays", "/v1/plays", "A player's last ten submissions, newest first"}
	getTop        = route{"top", "/v1/board/top", "The top of a board, or any other page of it"}
	getRank       = route{"rank", "/v1/board/rank", "A player's place on a board"}
	getAround     = route{"around", "/v1/board/around", "A player's place, with those on each side"}
	postChange    = route{"change", "/v1/profile/changes", "Add to a profile's counters, in one atomic operation"}
	getProfile    = route{"profile", "/v1/profile", "A player's counters"}
	postEncounter = route{"encounter", "/v1/encounters", "Append an encounter with a model"}
	getEncounters = route{"encounters", "/v1/encounters", "A player's encounters with a model, oldest first"}
	postImage     = route{"image", "/v1/magazine/images", "Append an image to a magazine"}
	getMagazine   = route{"magazine", "/v1/magazine", "A magazine with its images, oldest first"}
)

// name is any text but control characters, which keys use as separators. The pattern also refuses bytes that are not
// UTF-8, since they are read as U+FFFD and two names would then become one.
type name string

func (name) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeString, MinLength: new(1), MaxLength: new(300),
		Pattern: "^[^\\x00-\\x1F\\x7F-\\x9F\uFFFD]*$", PatternDescription: "UTF-8 without control characters",
	}
}

func convert[To, From ~string](from []From) (to []To) {
	for _, text := range from {
		to = append(to, To(text))
	}
	return to
}

// moment is a time that every store can hold, and that can be written out again.
type moment struct{ units.Time }

func (moment) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type: huma.TypeString, Format: "date-time", Pattern: `^(19|2\d)\d\d-.*T.*:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`,
		PatternDescription: "RFC 3339, from 1900 to 2999",
	}
}

// eventID makes a redelivery harmless.
type eventID struct{ uuid.UUID }

func (eventID) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "uuid", Description: "The same on every delivery of one event"}
}

type body[T any] struct{ Body T }

// OfPlayer is the query that names a player. The router fills in only the embedded types that are exported.
type OfPlayer struct {
	Player name `query:"player" required:"true"`
}

package api

import (
	"context"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"grind/service/profile"
	"grind/service/receipt"
)

// mostImageBodyBytes has room for an image of 1 MiB in base64.
const mostImageBodyBytes = 1536 << 10

type (
	change struct {
		ID         eventID `json:"id"`
		Player     name    `json:"player"`
		Battery    int64   `json:"battery,omitempty" minimum:"-1e9" maximum:"1e9"`
		Pictures   int64   `json:"pictures,omitempty" minimum:"-1e9" maximum:"1e9"`
		QuestLevel int64   `json:"quest_level,omitempty" minimum:"-1e9" maximum:"1e9"`
		Area       name    `json:"area,omitempty" dependentRequired:"area_steps"`
		AreaSteps  *int64  `json:"area_steps,omitempty" minimum:"-1e9" maximum:"1e9" dependentRequired:"area"`
	}
	encounter struct {
		ID     eventID `json:"id"`
		Player name    `json:"player"`
		Model  name    `json:"model"`
		At     moment  `json:"at"`
		Text   string  `json:"text,omitempty" maxLength:"1000" doc:"Where they met"`
	}
	image struct {
		ID       eventID `json:"id"`
		Player   name    `json:"player"`
		Magazine name    `json:"magazine"`
		At       moment  `json:"at"`
		Text     string  `json:"text,omitempty" maxLength:"1000" doc:"The caption"`
		Data     []byte  `json:"data"`
	}

	encountersQuery struct {
		OfPlayer
		Model name `query:"model" required:"true"`
	}
	magazineQuery struct {
		OfPlayer
		Magazine name `query:"magazine" required:"true"`
	}
	items struct {
		Items []profile.Item `json:"items" nullable:"false"`
	}
)

func errNoProfiles() error {
	return huma.Error501NotImplemented("the store of this service cannot hold profiles, which are documents")
}

func (s *server) appending(kind profile.ListKind, player, called name, item profile.Item) (write, error) {
	if s.Profiles == nil {
		return write{}, errNoProfiles()
	}
	list := profile.List{Kind: kind, Player: string(player), Name: string(called)}
	return write{
		receipt.OfItem(list, item), func(ctx context.Context) error { return s.Profiles.Append(ctx, list, item) },
	}, nil
}

func (s *server) serveProfiles() {
	post(s, postChange, s.ProfileStorage, func(in *body[change]) (write, error) {
		if s.Profiles == nil {
			return write{}, errNoProfiles()
		}
		sent, player := in.Body, string(in.Body.Player)
		c := profile.Change{
			ID: sent.ID.UUID, Battery: sent.Battery, Pictures: sent.Pictures, QuestLevel: sent.QuestLevel,
			Area: string(sent.Area),
		}
		if sent.AreaSteps != nil {
			c.AreaSteps = *sent.AreaSteps
		}
		return write{
			receipt.OfChange(player, c), func(ctx context.Context) error { return s.Profiles.Change(ctx, player, c) },
		}, nil
	})
	post(s, postEncounter, s.ProfileStorage, func(in *body[encounter]) (write, error) {
		e := in.Body
		return s.appending(profile.Encounters, e.Player, e.Model,
			profile.Item{ID: e.ID.UUID, At: e.At.Time, Text: e.Text})
	})
	post(s, postImage, s.ProfileStorage, func(in *body[image]) (write, error) {
		i := in.Body
		return s.appending(profile.Magazine, i.Player, i.Magazine, profile.Item{
			ID: i.ID.UUID, At: i.At.Time, Text: i.Text, Data: i.Data,
		})
	})
	get(s, getProfile, func(ctx context.Context, q *OfPlayer) (profile.Profile, error) {
		if s.Profiles == nil {
			return profile.Profile{}, errNoProfiles()
		}
		found, err := s.Profiles.Profile(ctx, string(q.Player))
		if found.Areas == nil {
			found.Areas = map[string]int64{}
		}
		return found, err
	})
	getList(s, getEncounters, func(q *encountersQuery) profile.List {
		return profile.List{Kind: profile.Encounters, Player: string(q.Player), Name: string(q.Model)}
	})
	getList(s, getMagazine, func(q *magazineQuery) profile.List {
		return profile.List{Kind: profile.Magazine, Player: string(q.Player), Name: string(q.Magazine)}
	})
}

// profileClient implements profile.Service.
type profileClient struct{ *Client }

// Profiles returns a client of the service's profiles.
func (c *Client) Profiles() profile.Service { return profileClient{c} }

func (c profileClient) Change(ctx context.Context, player string, made profile.Change) error {
	sent := change{
		ID: eventID{c.scrambled(made.ID)}, Player: name(c.prefix + player), Battery: made.Battery,
		Pictures: made.Pictures, QuestLevel: made.QuestLevel,
	}
	if made.Area != "" {
		sent.Area = name(made.Area)
		sent.AreaSteps = &made.AreaSteps
	}
	return c.post(ctx, postChange, nil, sent)
}

func (c profileClient) Append(ctx context.Context, list profile.List, item profile.Item) error {
	id := eventID{item.ID}
	player := name(c.prefix + list.Player)
	at := moment{item.At}
	if list.Kind == profile.Encounters {
		return c.post(ctx, postEncounter, nil, encounter{id, player, name(list.Name), at, item.Text})
	}
	return c.post(ctx, postImage, nil, image{
		id, player, name(list.Name), at, item.Text, append([]byte{}, item.Data...),
	})
}

func (c profileClient) Profile(ctx context.Context, player string) (found profile.Profile, err error) {
	err = c.get(ctx, getProfile, url.Values{"player": {c.prefix + player}}, &found)
	if len(found.Areas) == 0 {
		found.Areas = nil
	}
	return found, err
}

func (c profileClient) Items(ctx context.Context, list profile.List) ([]profile.Item, error) {
	var found items
	r, key := getEncounters, "model"
	if list.Kind == profile.Magazine {
		r, key = getMagazine, "magazine"
	}
	err := c.get(ctx, r, url.Values{"player": {c.prefix + list.Player}, key: {list.Name}}, &found)
	return found.Items, err
}

package api

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"grind/service/receipt"
	"grind/service/xp"
	"grind/units"
)

type grant struct {
	ID         eventID `json:"id"`
	Player     name    `json:"player"`
	Mini       name    `json:"mini"`
	Amount     int64   `json:"amount" minimum:"-1000000000000" maximum:"1000000000000"`
	OccurredAt moment  `json:"occurred_at" doc:"The same on every delivery"`
}

// Clocked is the header by which a request may set the clock.
type Clocked struct {
	Now moment `header:"Grind-Now" format:"date-time" doc:"The time of this delivery. Needs --simulation."`
}

func (c Clocked) asked() *units.Time {
	if c.Now.Time == 0 {
		return nil
	}
	return &c.Now.Time
}

type minis struct {
	Minis map[string]xp.Progress `json:"minis"`
}

func (s *server) grant(ctx context.Context, player string, granted xp.Grant, asked *units.Time) error {
	clock, err := s.schedule.clockAt(ctx, player, asked)
	if err != nil {
		return err
	}
	s.metrics.arrived(clock().Sub(granted.Time))
	err = s.XP.Write(ctx, s.Account(player, clock), granted, clock)
	s.schedule.enlist(player, granted, clock())
	return err
}

func (s *server) serveXP() {
	post(s, postGrant, s.XPStorage, func(in *struct {
		Clocked
		Body grant
	},
	) (write, error) {
		player, asked := string(in.Body.Player), in.asked()
		granted := xp.Grant{
			ID: in.Body.ID.UUID, Mini: string(in.Body.Mini), Amount: in.Body.Amount, Time: in.Body.OccurredAt.Time,
		}
		return write{
			receipt.OfGrant(player, granted),
			func(ctx context.Context) error { return s.grant(ctx, player, granted, asked) },
		}, nil
	})
	get(s, getXP, func(ctx context.Context, in *struct {
		Clocked
		OfPlayer
	},
	) (minis, error) {
		found := minis{map[string]xp.Progress{}}
		if in.asked() != nil {
			if _, err := s.schedule.clockAt(ctx, string(in.Player), in.asked()); err != nil {
				return found, err
			}
		}
		totals, err := s.XP.Read(ctx, s.Account(string(in.Player), nil))
		for _, total := range totals {
			found.Minis[total.Mini] = s.Curve.At(total.XP)
		}
		return found, err
	})
}

// Grant delivers XP at a simulated time, which a service that keeps its own is not told.
func (c *Client) Grant(ctx context.Context, player string, g xp.Grant, now units.Time) error {
	return c.post(ctx, postGrant, &now, grant{
		eventID{c.scrambled(g.ID)}, name(c.prefix + player), name(g.Mini), g.Amount, moment{g.Time},
	})
}

// Totals returns a player's XP. With a time, a service in simulation first runs the player's jobs that are due by then.
func (c *Client) Totals(ctx context.Context, player string, now *units.Time) (totals xp.Totals, err error) {
	var found minis
	err = c.send(ctx, Request{
		Name: getXP.name, Path: getXP.with(url.Values{"player": {c.prefix + player}}), Now: now,
	}, &found)
	for _, mini := range slices.Sorted(maps.Keys(found.Minis)) {
		totals = append(totals, xp.Total{Mini: mini, XP: found.Minis[mini].Total})
	}
	return totals, err
}

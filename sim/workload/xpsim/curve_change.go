package xpsim

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"grind/scenarios/config"
	"grind/service/xp"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// curveChange is a new level curve that takes over at one moment.
type curveChange struct {
	at                 units.Time
	curve              xp.Curve
	oldSteps, newSteps oracle.Steps
	compensate         bool
}

func newCurveChange(rules config.XP, start, end units.Time) *curveChange {
	change := rules.CurveChange
	return &curveChange{
		at: start.Add(cmp.Or(change.At, end.Sub(start)/2)), curve: xp.NewCurve(change.Curve),
		oldSteps: rules.Curve, newSteps: change.Curve, compensate: change.Compensate,
	}
}

// levelMoves counts players. One with many minis may be both promoted and demoted.
type levelMoves struct {
	Promoted, Demoted, LeftLower int64
	Grants, GrantedXP            int64 // compensation
}

func (m *levelMoves) add(other levelMoves) {
	m.Promoted += other.Promoted
	m.Demoted += other.Demoted
	m.LeftLower += other.LeftLower
	m.Grants += other.Grants
	m.GrantedXP += other.GrantedXP
}

// note takes one of a player's minis.
func (m *levelMoves) note(before, after int64) {
	if after > before {
		m.Promoted = 1
	} else if after < before {
		m.Demoted = 1
	}
}

// trueMoves is what the change does to one player, by the oracle.
func (c *curveChange) trueMoves(history []traffic.Delivery) (moves levelMoves) {
	for _, total := range oracle.Truth(traffic.Before(history, c.at)) {
		moves.note(c.oldSteps.Level(total), c.newSteps.Level(total))
	}
	for _, d := range traffic.Between(history, c.at, c.at+1) {
		if isCompensation(d.ID) {
			moves.Grants++
			moves.GrantedXP += d.Amount
		}
	}
	return moves
}

// seenMoves is what the scratch player sees under one design: just before the change, just after it, and after
// the compensation.
func (c *curveChange) seenMoves(ctx context.Context, scratch *workerScratch, v *variant) (moves levelMoves, err error) {
	p := scratch.playback
	p.start(v, scratch.blank(), scratch.history)
	before, err := p.readAt(ctx, c.at)
	if err == nil {
		err = p.changeCurve(ctx)
	}
	after, afterErr := p.readAt(ctx, c.at)
	final, finalErr := after, afterErr
	if c.compensate {
		final, finalErr = p.readAt(ctx, c.at+1)
	}
	for _, total := range before {
		level := v.settings.Curve.At(total.XP).Level
		moves.note(level, c.curve.At(after.Of(total.Mini)).Level)
		if c.curve.At(final.Of(total.Mini)).Level < level {
			moves.LeftLower = 1
		}
	}
	return moves, cmp.Or(err, afterErr, finalErr)
}

// compensationTag ends the id of every compensating grant.
const compensationTag = "refund"

func isCompensation(id uuid.UUID) bool {
	return string(id[len(id)-len(compensationTag):]) == compensationTag
}

// compensation returns the grants, at the moment of the change, that give each mini its level back.
func (c *curveChange) compensation(player string, history []traffic.Delivery) (grants []traffic.Delivery) {
	now := oracle.Truth(traffic.Before(history, c.at+1))
	for mini, total := range oracle.Truth(traffic.Before(history, c.at)) {
		if level := c.oldSteps.Level(total); c.newSteps.Level(now[mini]) < level {
			id := uuid.NewSHA1(uuid.Nil, []byte(player+"\x00"+mini+"\x00"+c.at.String()))
			copy(id[len(id)-len(compensationTag):], compensationTag)
			event := traffic.Event{ID: id, Mini: mini, Amount: c.newSteps.Cost(level) - now[mini], Time: c.at}
			grants = append(grants, traffic.Delivery{Event: event, At: c.at})
		}
	}
	return grants
}

// compensated is traffic with the compensating grants in it.
type compensated struct {
	traffic.Source
	change *curveChange
}

func (s compensated) History(player int, until units.Time, buffer []traffic.Delivery) ([]traffic.Delivery, error) {
	history, err := s.Source.History(player, until, buffer)
	if err != nil || until <= s.change.at {
		return history, err
	}
	first := len(traffic.Before(history, s.change.at))
	history = slices.Insert(history, first, s.change.compensation(s.Name(player), history)...)
	slices.SortFunc(traffic.Between(history, s.change.at, s.change.at+1), traffic.CompareDeliveries)
	return history, nil
}

func (s compensated) Stream(
	ctx context.Context, extra []traffic.Addressed, emit func(traffic.Addressed, string) error,
) error {
	scratch := newWorkerScratch(0)
	for player := range s.Players() {
		if err := cmp.Or(ctx.Err(), scratch.fetch(s.Source, player, s.change.at+1)); err != nil {
			return err
		}
		for _, grant := range s.change.compensation(s.Name(player), scratch.history) {
			extra = append(extra, traffic.Addressed{Delivery: grant, Player: player})
		}
	}
	return s.Source.Stream(ctx, extra, emit)
}

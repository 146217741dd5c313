package xpsim

import (
	"context"
	"encoding/json"
	"fmt"

	"grind/service/xp"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// Replay implements workload.Workload. It shows each player's level on each mini.
func (w *Workload) Replay(ctx context.Context, until units.Time) (*workload.Replayed, error) {
	v, scratch := w.variants[0], newWorkerScratch(0)
	curve := v.settings.Curve
	if v.changeAt < until {
		curve = w.change.curve
	}
	r := &workload.Replayed{
		Header: []string{"player", "mini", "total", "level", "XP", "to next"}, TextColumns: 2,
		AllRight: "Every total is right.",
	}
	players := map[string]map[string]xp.Progress{}
	err := workload.EachReplayed(ctx, w.source, until, func(player int, history []traffic.Delivery) error {
		name := w.source.Name(player)
		answer, err := v.replay(ctx, scratch, name, history, until)
		if err != nil {
			return err
		}
		players[name] = map[string]xp.Progress{}
		for _, total := range answer {
			shown := curve.At(total.XP)
			players[name][total.Mini] = shown
			r.AddRow(name, total.Mini, fmt.Sprint(shown.Total), fmt.Sprint(shown.Level), fmt.Sprint(shown.XP),
				fmt.Sprint(shown.ToNext))
		}
		for _, m := range oracle.Truth(history).Judge(pairs(answer)) {
			r.AddMistake(name, m.Mini, "%s has %d XP on %s and should have %d.", name, m.Actual, m.Mini, m.Expected)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.JSON, err = json.Marshal(struct {
		Players map[string]map[string]xp.Progress `json:"players"`
	}{players})
	return r, err
}

// replay makes one player's deliveries, runs their jobs, and reads their totals just before until.
func (v *variant) replay(
	ctx context.Context, scratch *workerScratch, player string, history []traffic.Delivery, until units.Time,
) (xp.Totals, error) {
	var account xp.Account = scratch.blank()
	if v.backend != nil {
		if v.backend.Service != nil {
			return v.replayOnService(ctx, player, history, until)
		}
		account = v.account(player, scratch.playback.clock)
	}
	scratch.playback.start(v, account, history)
	return scratch.playback.readAt(ctx, until)
}

func (v *variant) replayOnService(
	ctx context.Context, player string, history []traffic.Delivery, until units.Time,
) (xp.Totals, error) {
	for moment := range workload.Moments(history) {
		err := workload.Send(moment, v.races, func(d traffic.Delivery) error {
			return v.backend.Service.Grant(ctx, player, xp.Grant(d.Event), d.At)
		})
		if err != nil {
			return nil, fmt.Errorf("delivering a grant to %s: %w", player, err)
		}
	}
	if until == units.Forever { // jobs after the last delivery change no answer
		return v.backend.Service.Totals(ctx, player, nil)
	}
	return v.backend.Service.Totals(ctx, player, new(until-1))
}

package customsim

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"grind/service/custom"
	"grind/service/meter"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// Replay implements workload.Workload. It shows each player's answer, as expect folds it.
func (w *Workload) Replay(ctx context.Context, until units.Time) (*workload.Replayed, error) {
	v := w.variants[0]
	if err := w.Simulate(ctx, func(int64) {}); err != nil {
		return nil, err
	}
	err := workload.EachReplayed(ctx, w.source, until, func(player int, history []traffic.Delivery) error {
		return w.play(ctx, v, player, history, units.Beginning, until, false)
	})
	if err != nil {
		return nil, fmt.Errorf("replaying %s: %w", v.Name, err)
	}
	if err := pause(ctx, v.Settle); err != nil {
		return nil, err
	}

	shown := newReplayView(v.design)
	err = workload.EachReplayed(ctx, w.source, until, func(player int, history []traffic.Delivery) error {
		truth := w.auditTruth(v, player, history)
		if until != units.Forever {
			truth = w.truthAt(v, history, until-1)
		}
		answer, err := w.read(ctx, v, player, truth.Now, new(meter.Usage), false)
		if err != nil {
			return fmt.Errorf("reading player %s: %w", w.source.Name(player), err)
		}
		shown.add(w.source.Name(player), answer, truth.Judge(answer))
		return nil
	})
	if err != nil {
		return nil, err
	}
	shown.JSON, err = json.Marshal(struct {
		Players map[string][]shownGroup `json:"players"`
		Wrong   []workload.Mistake      `json:"wrong"`
	}{shown.players, shown.Wrong()})
	return &shown.Replayed, err
}

// replayView collects what a replay reads. All that a store has sent is redacted, since it could echo a secret.
type replayView struct {
	workload.Replayed
	design  *custom.Design
	fold    string // such as "sum of amount"
	players map[string][]shownGroup
}

type shownGroup struct {
	By    map[string]json.RawMessage `json:"by"`
	Value json.RawMessage            `json:"value"`
}

func newReplayView(design *custom.Design) *replayView {
	expect := design.Expect
	a := &replayView{design: design, fold: string(expect.Op), players: map[string][]shownGroup{}}
	if expect.Op != custom.Count {
		a.fold += " of " + expect.Of.Name
	}
	a.AllRight = "Every answer is right."
	a.Header = []string{"player"}
	for _, field := range expect.By {
		a.Header = append(a.Header, field.Name)
	}
	a.TextColumns = len(a.Header)
	a.Header = append(a.Header, a.fold)
	return a
}

func (a *replayView) redacted(value custom.Value) custom.Value {
	if text := a.design.Redact(value.String()); text != value.String() {
		return custom.TextOf(text)
	}
	return value
}

func (a *replayView) add(player string, answer *custom.Fold, mistakes []oracle.OwnMistake) {
	a.players[player] = []shownGroup{}
	for _, key := range answer.Keys() {
		group := answer.Group(key)
		value := a.redacted(group.Value)
		shown := shownGroup{By: map[string]json.RawMessage{}, Value: value.AppendJSON(nil)}
		row := []string{player}
		for i, field := range answer.By {
			by := a.redacted(group.By[i])
			shown.By[field.Name] = by.AppendJSON(nil)
			row = append(row, by.String())
		}
		a.AddRow(append(row, value.String())...)
		a.players[player] = append(a.players[player], shown)
	}
	for _, m := range mistakes {
		group := strings.ReplaceAll(a.design.Redact(m.Key), "\x00", ", ")
		about := a.fold
		if len(answer.By) > 0 {
			about += " for " + group
		}
		a.AddMistake(player, group, "%s's %s is %s and should be %s.", player, about, a.redacted(m.Actual), m.Expected)
	}
}

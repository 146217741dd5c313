package profilesim

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"grind/reports/result"
	"grind/service/profile"
	"grind/service/store/memory"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/units"
)

// shownPlayer is what a replay shows of one.
type shownPlayer struct {
	profile.Profile
	Encounters map[string][]shownItem `json:"encounters"`
	Magazines  map[string][]shownItem `json:"magazines"`
}

type shownItem struct {
	ID         string     `json:"id"`
	At         units.Time `json:"at"`
	Text       string     `json:"text"`
	ImageBytes int        `json:"image_bytes,omitempty"`
}

// Replay implements workload.Workload. It shows each player's counters and lists.
func (w *Workload) Replay(ctx context.Context, until units.Time) (*workload.Replayed, error) {
	v := w.variants[0]
	r := &workload.Replayed{
		Header: []string{"player", "counter or list", "value or items"}, TextColumns: 2,
		AllRight: "Every counter and list is right.",
	}
	players := map[string]shownPlayer{}
	err := workload.EachReplayed(ctx, w.source, until, func(player int, history []traffic.Delivery) error {
		p := &played{player, w.source.Name(player), history, w.actions(player, history, nil)}
		writer, reader := v.service, v.primary
		if writer == nil {
			writer = profile.NewService(v.layout, &memory.Profiles{})
			reader = writer
		}
		if err := p.between(ctx, writer, units.Beginning, until, new(ageStats)); err != nil {
			return fmt.Errorf("delivering to %s: %w", p.name, err)
		}
		seen, err := judge(ctx, reader, v.layout, p.name, w.truthOf(p))
		if err != nil {
			return fmt.Errorf("reading player %s: %w", p.name, err)
		}
		players[p.name] = w.show(r, p, seen)
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.JSON, err = json.Marshal(struct {
		Players map[string]shownPlayer `json:"players"`
		Wrong   []workload.Mistake     `json:"wrong"`
	}{players, r.Wrong()})
	return r, err
}

// show adds one player's rows and mistakes to r.
func (w *Workload) show(r *workload.Replayed, p *played, seen judged) shownPlayer {
	shown := shownPlayer{seen.profile, map[string][]shownItem{}, map[string][]shownItem{}}
	if shown.Areas == nil {
		shown.Areas = map[string]int64{}
	}
	r.AddRow(p.name, "battery", fmt.Sprint(shown.Battery))
	r.AddRow(p.name, "pictures", fmt.Sprint(shown.Pictures))
	r.AddRow(p.name, "quest level", fmt.Sprint(shown.QuestLevel))
	for _, area := range slices.Sorted(maps.Keys(shown.Areas)) {
		r.AddRow(p.name, "steps in "+area, fmt.Sprint(shown.Areas[area]))
	}
	for _, list := range seen.lists {
		r.AddRow(p.name, subjectOf(list.List), fmt.Sprint(len(list.items)))
		ofKind := shown.Encounters
		if list.Kind == profile.Magazine {
			ofKind = shown.Magazines
		}
		for _, item := range list.items {
			ofKind[list.Name] = append(ofKind[list.Name],
				shownItem{w.source.EventName(p.player, item.ID), item.At, item.Text, len(item.Data)})
		}
	}
	for _, e := range seen.examples {
		r.AddMistake(p.name, e.Subject, "%s", describeMistake(e))
	}
	return shown
}

func describeMistake(e result.Example) string {
	switch {
	case e.Cause == result.WrongCounter:
		return fmt.Sprintf("%s has %d for %s and should have %d.", e.Player, e.Actual, e.Subject, e.Expected)
	case e.Cause == result.DocumentFull:
		return fmt.Sprintf("%s has %d items in %s and should have %d: its document is full.", e.Player, e.Actual,
			e.Subject, e.Expected)
	case e.Actual == e.Expected:
		return fmt.Sprintf("%s has items in %s that are changed or out of order.", e.Player, e.Subject)
	}
	return fmt.Sprintf("%s has %d items in %s and should have %d.", e.Player, e.Actual, e.Subject, e.Expected)
}

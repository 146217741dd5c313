package profilesim

import (
	"context"
	"slices"
	"strings"
	"testing"

	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/profile"
	"grind/service/store/memory"
	"grind/sim/workload"
	"grind/units"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ignoreProgress(int64) {}

// smallScenario has both designs on the memory store, and many redeliveries.
func smallScenario(seed uint64) *config.Scenario {
	s := config.Defaults()
	s.Seed = seed
	s.Traffic.Players = 9
	s.Traffic.Weeks = 2
	s.Traffic.Delivery.Duplicates = 0.1
	s.Measure.Ages = []units.Count{1}
	for _, kind := range profile.Kinds() {
		s.Variants = append(s.Variants,
			config.Variant{Name: string(kind.Name), Design: string(kind.Name), Store: "memory"})
	}
	return &s
}

func newWorkload(t *testing.T, s *config.Scenario, worker, workers int) *Workload {
	t.Helper()
	w, err := New(workload.Setup{Scenario: s, Source: Domain().Generate(s), Worker: worker, Workers: workers})
	must(t, err)
	return w
}

// spoiled is a service whose answers are changed on their way out.
type spoiled struct {
	profile.Service
	counters func(*profile.Profile)
	items    func([]profile.Item) []profile.Item
}

func (s spoiled) Profile(ctx context.Context, player string) (profile.Profile, error) {
	found, err := s.Service.Profile(ctx, player)
	if s.counters != nil {
		s.counters(&found)
	}
	return found, err
}

func (s spoiled) Items(ctx context.Context, list profile.List) ([]profile.Item, error) {
	items, err := s.Service.Items(ctx, list)
	if s.items != nil {
		items = s.items(items)
	}
	return items, err
}

// onOneList changes only the first list that has at least two items.
func onOneList(change func([]profile.Item) []profile.Item) spoiled {
	done := false
	return spoiled{items: func(items []profile.Item) []profile.Item {
		if done || len(items) < 2 {
			return items
		}
		done = true
		return change(items)
	}}
}

func TestTheAuditCountsEachWayThatAnAnswerIsWrong(t *testing.T) {
	for name, test := range map[string]struct {
		service spoiled
		want    auditCounters
		says    string
	}{
		"sound": {},
		"counter": {
			spoiled{counters: func(p *profile.Profile) { p.Pictures++ }},
			auditCounters{CountersWrong: 1}, "for pictures",
		},
		"unknown area": {
			spoiled{counters: func(p *profile.Profile) { p.Areas["moon"] = 1 }},
			auditCounters{CountersWrong: 1}, "has 1 for steps in moon and should have 0",
		},
		"lost item": {
			onOneList(func(items []profile.Item) []profile.Item { return items[1:] }),
			auditCounters{ItemsMissing: 1}, "items in",
		},
		"repeated item": {
			onOneList(func(items []profile.Item) []profile.Item { return slices.Insert(items, 0, items[0]) }),
			auditCounters{ItemsExtra: 1}, "items in",
		},
		"changed item": {
			onOneList(func(items []profile.Item) []profile.Item {
				items[0].Text += "!"
				return items
			}),
			auditCounters{ItemsMissing: 1, ItemsExtra: 1}, "changed or out of order",
		},
	} {
		w := newWorkload(t, smallScenario(1), 0, 1)
		history, err := w.source.History(0, units.Forever, nil)
		must(t, err)
		p := &played{0, w.source.Name(0), history, w.actions(0, history, nil)}
		test.service.Service = profile.NewService(profile.Nested, &memory.Profiles{})
		must(t, p.between(t.Context(), test.service, units.Beginning, units.Forever, new(ageStats)))

		var found findings
		must(t, check(t.Context(), &found, test.service, profile.Nested, p.name, w.truthOf(p)))
		isSound := test.says == ""
		if found.Counters != test.want || found.PlayersChecked != 1 || (found.PlayersWrong == 0) != isSound {
			t.Errorf("%s: %+v, and %d players are wrong", name, found.Counters, found.PlayersWrong)
		} else if !isSound && !strings.Contains(describeMistake(found.Examples[0]), test.says) {
			t.Errorf("%s: %s", name, describeMistake(found.Examples[0]))
		}
	}
}

func report(t *testing.T, w *Workload) *result.Result {
	t.Helper()
	r := &result.Result{}
	for _, v := range w.variants {
		r.Variants = append(r.Variants, result.Variant{Name: v.Name, Ages: make([]result.Age, len(w.AgeEnds))})
	}
	must(t, w.Report(t.Context(), r))
	return r
}

func TestOnlyANestedListFillsUp(t *testing.T) {
	s := smallScenario(2)
	s.Traffic.Players = 2
	s.Traffic.PerWeek = 300
	s.Profiles.Magazines = 1
	s.Profiles.ImageBytes = 1 << 20
	w := newWorkload(t, s, 0, 1)
	must(t, w.Simulate(t.Context(), ignoreProgress))
	r := report(t, w)

	nested, normalized := r.Variants[0], r.Variants[1]
	figures := nested.Ages[1].Profiles
	if figures.WritesRefused == 0 || *figures.WeeksToLimit > 2 ||
		nested.Audit.Examples[0].Cause != result.DocumentFull ||
		figures.LargestDocument.Bytes > profile.MaxDocumentBytes || nested.Audit.ItemsMissing == 0 {
		t.Errorf("nested: %+v, %+v", figures, nested.Audit)
	}
	if normalized.Audit.PlayersWrong > 0 || normalized.Ages[1].Profiles.WeeksToLimit != nil {
		t.Errorf("normalized: %+v", normalized.Audit)
	}
}

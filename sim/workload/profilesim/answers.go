package profilesim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"grind/service/profile"
	"grind/sim/answers"
	"grind/sim/oracle"
	"grind/sim/traffic"
	"grind/units"
)

// answer is what a read returned: a list, or else the counters.
type answer struct {
	isList   bool
	items    []profile.Item
	counters profile.Profile
}

// AppendTo implements answers.Answer. Of a list, which may have megabytes of images, it keeps only a digest.
func (a *answer) AppendTo(record []byte) []byte {
	if a.isList {
		var digest listDigest
		for i := range a.items {
			digest = digest.with(&a.items[i])
		}
		if !slices.IsSortedFunc(a.items, func(x, y profile.Item) int { return cmp.Compare(x.At, y.At) }) {
			digest.sum++ // so that it matches no truth
		}
		return answers.AppendNumbers(record, digest.items, digest.sum)
	}
	c := a.counters
	record = answers.AppendNumbers(record, c.Battery, c.Pictures, c.QuestLevel, c.Changes)
	for area, steps := range c.Areas {
		record = answers.AppendNumbers(answers.AppendText(record, area), steps)
	}
	return record
}

func recordedCounters(read *answers.Read) profile.Profile {
	in := answers.Decoder(read.Answer)
	c := profile.Profile{Battery: in.Number(), Pictures: in.Number(), QuestLevel: in.Number(), Changes: in.Number()}
	c.Areas = map[string]int64{}
	for len(in) > 0 {
		area := in.Text()
		c.Areas[area] = in.Number()
	}
	return c
}

// listDigest stands for some items, whatever their order.
type listDigest struct{ items, sum int64 }

func (d listDigest) with(item *profile.Item) listDigest {
	hash := xxh3.HashSeed(item.ID[:], uint64(item.At))
	hash = xxh3.HashSeed(item.Data, xxh3.HashStringSeed(item.Text, hash))
	return listDigest{d.items + 1, d.sum + int64(hash)}
}

func recordedList(read *answers.Read) listDigest {
	in := answers.Decoder(read.Answer)
	return listDigest{items: in.Number(), sum: in.Number()}
}

// Referee returns what judges the timed answers.
func (w *Workload) Referee() answers.Referee { return referee{Workload: w} }

type referee struct {
	answers.ByPlayer
	*Workload
}

func (r referee) TruthBefore(_ context.Context, unit answers.Unit, before func(int) units.Time) (answers.Truth, error) {
	player := int(unit)
	history, err := r.source.History(player, before(player), nil)
	t := &playerTruth{workload: r.Workload, name: r.source.Name(player), lists: map[profile.List][]listDigest{}}
	for _, d := range history {
		t.Add(traffic.Addressed{Delivery: d, Player: player})
	}
	return t, err
}

// playerTruth implements answers.Truth. It keeps the player's past, which a cache or a secondary may still show.
type playerTruth struct {
	workload *Workload
	name     string
	counters oracle.Counters
	changes  []profile.Change
	// lists has each list's digest after every item that it has been given.
	lists map[profile.List][]listDigest
}

// digestAfter returns that of a list's first items.
func (t *playerTruth) digestAfter(list profile.List, items int) listDigest {
	if items == 0 {
		return listDigest{}
	}
	return t.lists[list][items-1]
}

func (t *playerTruth) Add(d traffic.Addressed) {
	if d.Repeat {
		return
	}
	a := t.workload.source.Action(t.name, &d.Event)
	if a.IsChange() {
		t.counters.Add(a.Change)
		t.changes = append(t.changes, a.Change)
		return
	}
	t.lists[a.List] = append(t.lists[a.List], t.digestAfter(a.List, len(t.lists[a.List])).with(&a.Item))
}

func (t *playerTruth) Clone() answers.Truth {
	clone := &playerTruth{t.workload, t.name, t.counters.Clone(), slices.Clip(t.changes), maps.Clone(t.lists)}
	for list, digests := range clone.lists {
		clone.lists[list] = slices.Clip(digests)
	}
	return clone
}

func (t *playerTruth) Check(read *answers.Read) answers.Verdict {
	if list := t.workload.listRead(&read.About, read.N); list.Kind != "" {
		return t.checkList(list, recordedList(read))
	}
	shown := recordedCounters(read)
	if len(t.counters.Judge(shown)) == 0 {
		return answers.Right
	}
	if shown.Changes < 0 || shown.Changes >= int64(len(t.changes)) {
		return answers.Wrong
	}
	var earlier oracle.Counters
	for _, change := range t.changes[:shown.Changes] {
		earlier.Add(change)
	}
	if len(earlier.Judge(shown)) == 0 {
		return answers.Outdated
	}
	return answers.Wrong
}

func (t *playerTruth) checkList(list profile.List, shown listDigest) answers.Verdict {
	switch items := int64(len(t.lists[list])); {
	case shown.items > items || shown != t.digestAfter(list, int(shown.items)):
		return answers.Wrong
	case shown.items < items:
		return answers.Outdated
	}
	return answers.Right
}

func (t *playerTruth) Explain(read *answers.Read) string {
	list := t.workload.listRead(&read.About, read.N)
	if list.Kind == "" {
		m := t.counters.Judge(recordedCounters(read))[0]
		return fmt.Sprintf("%s was shown %d as their %s, and had %d.", t.name, m.Actual, m.Mini, m.Expected)
	}
	shown := recordedList(read).items
	items := int64(len(t.lists[list]))
	if shown == items {
		return fmt.Sprintf("%s was shown their %s with an item changed or out of order.", t.name, subjectOf(list))
	}
	return fmt.Sprintf("%s was shown %d items in their %s, and had %d.", t.name, shown, subjectOf(list), items)
}

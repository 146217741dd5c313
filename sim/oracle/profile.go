package oracle

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"

	"grind/service/profile"
	"grind/sim/traffic"
)

// Profile is the truth about one player.
type Profile struct {
	Counters Counters
	// Lists is in the order in which each got its first item.
	Lists []profile.List
	items map[profile.List]map[uuid.UUID]*profile.Item
}

// ProfileAfter applies the actions of some deliveries, each once.
func ProfileAfter(actions []traffic.Action) Profile {
	p := Profile{items: map[profile.List]map[uuid.UUID]*profile.Item{}}
	seen := make(map[uuid.UUID]bool, len(actions))
	for i := range actions {
		switch a := &actions[i]; {
		case !a.IsChange():
			if p.items[a.List] == nil {
				p.Lists = append(p.Lists, a.List)
				p.items[a.List] = map[uuid.UUID]*profile.Item{}
			}
			p.items[a.List][a.Item.ID] = &a.Item
		case !seen[a.Change.ID]:
			seen[a.Change.ID] = true
			p.Counters.Add(a.Change)
		}
	}
	return p
}

// IsEmpty reports whether a list has had no item.
func (p Profile) IsEmpty(list profile.List) bool { return len(p.items[list]) == 0 }

// JudgeCounters returns the counters that an answer has wrong.
func (p Profile) JudgeCounters(answer profile.Profile) []Mistake { return p.Counters.Judge(answer) }

// JudgeList returns the items that an answer lacks, oldest first, and how many it has that are repeated, changed, out
// of order or never sent.
func (p Profile) JudgeList(list profile.List, answer []profile.Item) (missing []*profile.Item, extra int) {
	unseen := maps.Clone(p.items[list])
	for i, item := range answer {
		if sent := unseen[item.ID]; sent != nil && sent.At == item.At && sent.Text == item.Text &&
			bytes.Equal(sent.Data, item.Data) && item.At >= answer[max(i-1, 0)].At {
			delete(unseen, item.ID)
		} else {
			extra++
		}
	}
	return slices.SortedFunc(maps.Values(unseen), func(a, b *profile.Item) int {
		return cmp.Or(cmp.Compare(a.At, b.At), bytes.Compare(a.ID[:], b.ID[:]))
	}), extra
}

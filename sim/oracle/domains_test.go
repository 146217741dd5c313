package oracle_test

import (
	"maps"
	"testing"

	"github.com/google/uuid"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/sim/oracle"
	"grind/sim/traffic"
)

func TestEachFaultOfABoardIsFound(t *testing.T) {
	truth := oracle.Board{}
	for player, scores := range map[string][]int64{"a": {9, 3}, "b": {0, 5}, "c": {5}, "d": {0}} {
		for _, score := range scores {
			truth.Play(player, score)
		}
	}
	type faults = map[oracle.BoardFault]string
	for players, c := range map[string]struct {
		scores []int64
		want   faults
	}{
		"abcd":  {[]int64{9, 5, 5, 0}, faults{}},
		"acbd":  {[]int64{9, 5, 5, 0}, faults{oracle.OutOfOrder: "b"}},
		"bacd":  {[]int64{5, 9, 5, 0}, faults{oracle.OutOfOrder: "a"}},
		"abc":   {[]int64{9, 5, 5}, faults{oracle.MissingBest: "d"}},
		"bcad":  {[]int64{5, 5, 3, 0}, faults{oracle.MissingBest: "a", oracle.Ghost: "a"}},
		"abcad": {[]int64{9, 5, 5, 3, 0}, faults{oracle.Duplicate: "a", oracle.Ghost: "a"}},
		"aabcd": {[]int64{9, 9, 5, 5, 0}, faults{oracle.Duplicate: "a"}},
		"abcdz": {[]int64{9, 5, 5, 0, 0}, faults{oracle.Ghost: "z"}},
	} {
		var shown []leaderboard.Entry
		for i, player := range players {
			shown = append(shown, leaderboard.Entry{Rank: i + 1, Player: string(player), Score: c.scores[i]})
		}
		got := faults{}
		truth.Judge(shown, func(kind oracle.BoardFault, player string, _ int64) { got[kind] += player })
		if !maps.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", shown, got, c.want)
		}
	}
}

func TestEachFaultOfAProfileIsFound(t *testing.T) {
	list := profile.List{Kind: profile.Magazine, Name: "m"}
	first := profile.Item{ID: uuid.UUID{1}, At: 1, Data: []byte{1}}
	second := profile.Item{ID: uuid.UUID{2}, At: 2}
	change := traffic.Action{Change: profile.Change{ID: uuid.UUID{3}, Battery: -10, Area: "a", AreaSteps: 1}}
	truth := oracle.ProfileAfter([]traffic.Action{
		change, {List: list, Item: second}, change, {List: list, Item: first}, {List: list, Item: second},
	})
	if wrong := truth.JudgeCounters(profile.Profile{
		Battery: -10, Areas: map[string]int64{"a": 1}, Changes: 1,
	}); len(wrong) > 0 {
		t.Error(wrong)
	}
	if wrong := truth.JudgeCounters(profile.Profile{
		Battery: -20, Areas: map[string]int64{"b": 1}, Changes: 1,
	}); len(wrong) != 3 {
		t.Error(wrong)
	}
	for _, c := range []struct {
		answer         []profile.Item
		missing, extra int
	}{
		{[]profile.Item{first, second}, 0, 0}, {nil, 2, 0}, {[]profile.Item{first, second, second}, 0, 1},
		{[]profile.Item{second, first}, 1, 1}, {[]profile.Item{{ID: first.ID, At: 1}, second}, 1, 1},
	} {
		if missing, extra := truth.JudgeList(list, c.answer); len(missing) != c.missing || extra != c.extra {
			t.Errorf("%v: %d missing and %d extra", c.answer, len(missing), extra)
		}
	}
}

package boardsim

import (
	"slices"
	"sort"
	"strings"

	"grind/reports/result"
	"grind/units"
)

// explain finds the delivery behind a ghost, and why the design left it. It needs only the traffic, so the leader of
// some workers can explain what any of them has found.
func (w *Workload) explain(v *variant, e *result.Example) error {
	if e.Cause != result.Ghost {
		return nil
	}
	player, known := sort.Find(w.source.Players(), func(i int) int {
		return strings.Compare(e.Player, w.source.Name(i))
	})
	if !known {
		return nil
	}
	history, err := w.source.History(player, units.Forever, nil)
	if err != nil {
		return err
	}
	var plays []play
	for i := range history {
		if p, board := w.playOf(player, &history[i]); subjectOf(w.boards[board]) == e.Subject {
			plays = append(plays, p)
		}
	}
	slices.SortFunc(plays, comparePlays)
	i := slices.IndexFunc(plays, func(p play) bool { return p.score == e.Actual })
	if i < 0 {
		return nil
	}
	e.EventID = w.source.EventName(player, plays[i].id)
	e.OccurredAt = plays[i].time
	e.DeliveredAt = plays[i].at
	raced := w.racing(plays[i:]) > 1 || i > 0 && w.mayRace(&plays[i-1], &plays[i])
	switch {
	case v.kind.Exact:
	case !v.kind.Tables[0].HasDeletes():
		e.Cause = result.Replay
	case raced:
		e.Cause = result.RacedGhost
	}
	return nil
}

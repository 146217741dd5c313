package profilesim

import (
	"context"

	"grind/service/profile"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// listRead returns the list that a read is of. For a read of the counters, it has only a Player.
func (w *Workload) listRead(about *traffic.Addressed, n int) profile.List {
	player := w.source.Name(about.Player)
	if n == workload.ReadBack {
		list := w.source.Action(player, &about.Event).List
		list.Player = player
		return list
	}
	switch n % kindsOfRead {
	case readProfile:
		return profile.List{Player: player}
	case readEncounters:
		return w.source.Visited(profile.Encounters, player, &about.Event)
	default:
		return w.source.Visited(profile.Magazine, player, &about.Event)
	}
}

func (w *Workload) read(
	ctx context.Context, from profile.Service, about *traffic.Addressed, n int,
) (_ *answer, err error) {
	list := w.listRead(about, n)
	found := &answer{isList: list.Kind != ""}
	if found.isList {
		found.items, err = from.Items(ctx, list)
	} else {
		found.counters, err = from.Profile(ctx, list.Player)
	}
	return found, err
}

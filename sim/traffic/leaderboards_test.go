package traffic_test

import (
	"math"
	"slices"
	"testing"

	"grind/sim/traffic"
	"grind/units"
)

func TestTracksFollowZipfAndALaunchAddsASpike(t *testing.T) {
	config := traffic.Defaults()
	played := traffic.DefaultLeaderboards()
	config.Players = 20_000
	config.Weeks = 2
	config.PerWeek = 3
	config.Delivery.Late = 0.1
	config.Delivery.Duplicates = 0.1
	played.Launch.Day = 9
	source := traffic.NewLeaderboards(config, played, 7)
	modes := int(played.Modes)
	byTrack := make([]float64, source.Boards()/modes)
	byDay := make([]float64, 14)
	streamed := make([][]traffic.Delivery, source.Players())
	err := source.Stream(t.Context(), nil, func(d traffic.Addressed, _ string) error {
		streamed[d.Player] = append(streamed[d.Player], d.Delivery)
		if !d.Repeat {
			byTrack[source.Outcome(d.Player, &d.Event).Board/modes]++
			byDay[d.Time.Sub(traffic.Start)/units.Day]++
		}
		return nil
	})
	for player := range streamed {
		if history, _ := source.History(player, units.Forever, nil); err != nil ||
			!slices.Equal(history, streamed[player]) {
			t.Fatalf("player %d's history is not what was streamed: %v", player, err)
		}
	}
	near := func(what string, got, want float64) {
		if math.Abs(got/want-1) > 0.07 {
			t.Errorf("%s: got %.0f, want about %.0f", what, got, want)
		}
	}
	const plays, harmonic = 20_000 * 2 * 3, 5.187
	for _, rank := range []int{1, 2, 5, 10} {
		near("a track's plays", byTrack[rank], plays/harmonic/float64(rank))
	}
	near("the launch's plays", byTrack[0], 20_000)
	near("the day before", byDay[7], plays/14.0)
	near("launch day", byDay[8], plays/14.0+20_000)
}

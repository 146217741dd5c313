//go:build databases

package integration

import (
	"slices"
	"testing"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/store/mongo"
	"grind/service/store/storetest"
)

func TestLeaderboardConformance(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		var every []leaderboard.Table
		for table := range leaderboard.TableCount {
			every = append(every, table)
		}
		s := create(t, sharedCluster(t, name), store.Holding(leaderboard.Schema(every)),
			store.Holding(leaderboard.Schema(every)))
		storetest.RunTables(t, s.Boards(0))
		for _, kind := range leaderboard.Kinds() { // whose tables differ, and whose logs agree
			t.Run(kind.Name, func(t *testing.T) {
				service := leaderboard.NewService(kind.Design, s.Boards(1))
				if kind.Name != "append" {
					storetest.RunLeaderboard(t, service)
				}
				shown, ranked, truth := storetest.Stampede(t, service)
				if right := slices.Equal(shown, truth) && slices.Equal(ranked, truth); right != kind.Exact {
					t.Errorf("exact is %t, but after real races the board is\n%v\nthe ranks\n%v\nand the truth\n%v",
						kind.Exact, shown, ranked, truth)
				}
			})
		}
	})
}

func TestProfileConformance(t *testing.T) {
	for _, kind := range profile.Kinds() {
		s := create(t, sharedCluster(t, store.Mongo), store.Holding(kind.Name)).(*mongo.Server)
		service := profile.NewService(kind.Name, s.Profiles(0, false))
		storetest.RunProfile(t, service)
		storetest.RunConcurrentProfiles(t, service)
		if kind.Name == profile.Nested {
			storetest.RunDocumentLimit(t, service)
			storetest.RunLongMemory(t, service)
		}
	}
}

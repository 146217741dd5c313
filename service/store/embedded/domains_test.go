package embedded_test

import (
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store/embedded"
	"grind/service/store/storetest"
)

func open(t *testing.T) *embedded.Store {
	disk := embedded.NewDisk(vfs.Default, func(bool) {})
	s, err := disk.Open(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, disk.Close()) })
	return s
}

func TestTables(t *testing.T) { storetest.RunTables(t, open(t).Boards()) }

func TestLeaderboards(t *testing.T) {
	for _, kind := range leaderboard.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			s := leaderboard.NewService(kind.Design, open(t).Boards())
			if kind.Name != "append" {
				storetest.RunLeaderboard(t, s)
			}
			if shown, ranked, truth := storetest.Stampede(t, s); kind.Exact &&
				(!slices.Equal(shown, truth) || !slices.Equal(ranked, truth)) {
				t.Errorf("the board is\n%v\nand the ranks\n%v\nwant\n%v", shown, ranked, truth)
			}
		})
	}
}

func TestAChangeIsKnownAgainHoweverManyHaveFollowed(t *testing.T) {
	storetest.RunLongMemory(t, profile.NewService(profile.Nested, open(t).Profiles()))
}

func TestProfiles(t *testing.T) {
	for _, kind := range profile.Kinds() {
		s := profile.NewService(kind.Name, open(t).Profiles())
		storetest.RunProfile(t, s)
		storetest.RunConcurrentProfiles(t, s)
	}
	storetest.RunDocumentLimit(t, profile.NewService(profile.Nested, open(t).Profiles()))
}

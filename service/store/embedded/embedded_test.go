package embedded_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"grind/service/store"
	"grind/service/store/embedded"
	"grind/service/store/storetest"
	"grind/service/xp"
	"grind/units"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newGroup(t *testing.T, dir string, keepsLedger ...bool) *embedded.Group {
	variants := make([]store.Variant, len(keepsLedger))
	for i, keeps := range keepsLedger {
		if keeps {
			variants[i] = store.Holding(xp.Requests{Write: []xp.Request{xp.RequestAppendGrant}})
		}
	}
	group, err := embedded.CreateGroup(dir, variants)
	must(t, err)
	t.Cleanup(func() { must(t, group.Close()) })
	return group
}

func TestConformance(t *testing.T) {
	open := func(t *testing.T) func(string) xp.Account {
		group := newGroup(t, t.TempDir(), true)
		return func(player string) xp.Account { return group.Account(0, player, nil) }
	}
	storetest.Run(t, open)
	storetest.RunConcurrent(t, open)
}

// loadWeeks puts a grant in each of five slices, and in the last also one that is as old as the first.
func loadWeeks(t *testing.T, group *embedded.Group) {
	batch := group.NewBatch(t.Context())
	for slice := range 5 {
		grants := []xp.Grant{{ID: uuid.UUID{1}, Mini: "a", Amount: 1, Time: units.Time(100 * slice)}}
		if slice == 4 {
			grants = slices.Insert(grants, 0, xp.Grant{ID: uuid.UUID{2}, Mini: "a", Amount: 1, Time: 1})
		}
		for _, player := range []string{"Abe", "Andy", "Bo"} { // so that each file's keys span all of Andy's
			must(t, batch.Add(0, slice, player, xp.Changes{Grants: grants}))
		}
	}
	must(t, batch.Close())
	must(t, group.Commit(t.Context()))
}

func TestAReadSkipsTheFilesOfOtherTimesButNotALateGrant(t *testing.T) {
	group := newGroup(t, t.TempDir(), true)
	loadWeeks(t, group)
	for _, c := range []struct {
		from, to    units.Time
		rows, files int
	}{{units.Beginning, units.Forever, 6, 5}, {350, units.Forever, 1, 1}, {0, 50, 2, 2}} {
		rows := 0
		cost, err := group.Examine(t.Context(), 0, func(open func(string) xp.Account) error {
			return open("Andy").Grants(t.Context(), c.from, c.to, func(page []xp.Grant) { rows += len(page) })
		})
		must(t, err)
		if files := int(*cost.Files); rows != c.rows || files != c.files {
			t.Errorf("from %d to %d: %d rows in %d files, want %d in %d", c.from, c.to, rows, files, c.rows, c.files)
		}
	}
}

func TestVariantsShareLedgerFilesButNotWrites(t *testing.T) {
	dir := t.TempDir()
	group := newGroup(t, dir, true, false, true)
	loadWeeks(t, group)
	must(t, group.Account(0, "Andy", nil).AppendGrant(t.Context(), xp.Grant{Mini: "a", Time: 999}))
	for variant, want := range []int{7, 0, 6} {
		if got := len(storetest.Dump(t, group.Account(variant, "Andy", nil)).Grants); got != want {
			t.Errorf("variant %d has %d grants, want %d", variant, got, want)
		}
	}

	var distinct []fs.FileInfo
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if strings.Contains(path, ".sst") && !slices.ContainsFunc(distinct, func(other fs.FileInfo) bool {
			return os.SameFile(info, other)
		}) {
			distinct = append(distinct, info)
		}
		return err
	}))
	if len(distinct) != 5 {
		t.Errorf("%d files on disk, want one for each of 5 slices", len(distinct))
	}
}

func TestAnExistingStoreIsNotTakenOver(t *testing.T) {
	dir := t.TempDir()
	first, err := embedded.CreateGroup(dir, make([]store.Variant, 1))
	must(t, err)
	must(t, first.Close())
	if _, err := embedded.CreateGroup(dir, make([]store.Variant, 1)); err == nil {
		t.Error("a second store was created over the first")
	}
}

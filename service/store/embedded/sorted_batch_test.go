package embedded

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"testing"

	"grind/service/leaderboard"
	"grind/service/store"
)

func TestSubmissionsThatFillManyPilesBecomeOneLayer(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	group, err := CreateGroup(dir, []store.Variant{
		store.Holding(leaderboard.Schema([]leaderboard.Table{leaderboard.Scores})),
	})
	check(err)
	defer func() { check(group.Close()) }()
	batch := group.newSortedBatch()
	batch.pileBytes = 16 << 10
	random := rand.NewChaCha8([32]byte{1})
	sent := make([]leaderboard.Submission, 3000)
	for i := range sent {
		sent[i] = leaderboard.Submission{Player: fmt.Sprintf("p%04d", i), Track: "t", Score: int64(i)}
		_, _ = random.Read(sent[i].ID[:])
		check(batch.AddSubmission(sent[i]))
	}
	if runs := len(batch.submissions.ends); runs < 5 {
		t.Fatalf("only %d piles were filled", runs)
	}
	check(batch.Close())
	if len(group.ready) != 2 {
		t.Errorf("there are %d layers, not one by id and one by player", len(group.ready))
	}
	check(group.Commit(t.Context()))

	for _, want := range sent {
		got, _, err := group.Boards(0).Submission(t.Context(), want.ID)
		check(err)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
	if layers := group.stores[0].ledger.Metrics().ReadAmp(); layers != 1 {
		t.Errorf("a read looks into %d layers", layers)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "runs-*")); len(left) > 0 {
		t.Errorf("%q is left behind", left)
	}
}

package servetest

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/uuid"

	"grind/service/profile"
	"grind/units"
)

// CheckLongList checks that a magazine of several megabytes comes whole and in order, though its images came in none.
func CheckLongList(t *testing.T, url string) {
	t.Helper()
	profiles := Connect(t, url, "").Profiles()
	list := profile.List{Kind: profile.Magazine, Player: "Andy", Name: "long"}
	random := rand.New(rand.NewPCG(1, 2))
	var want []profile.Item
	for i := range 30 {
		size := []int{1, 3000, 200_000}[i%3]
		if i == 7 {
			size = 1<<20 + 1000 // more than a page
		}
		id := uuid.UUID{byte(random.IntN(256)), byte(i), 1}
		item := profile.Item{
			ID: id, At: Noon + units.Time(random.IntN(10)), Text: `<"cover">`,
			Data: bytes.Repeat([]byte{byte(i)}, size),
		}
		if err := profiles.Append(t.Context(), list, item); err != nil {
			t.Fatal(err)
		}
		want = append(want, item)
	}
	slices.SortFunc(want, profile.CompareItems)
	if got, err := profiles.Items(t.Context(), list); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %d images that are not the %d that were sent, in order: %v", len(got), len(want), err)
	}
}

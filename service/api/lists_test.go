package api

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/google/uuid"

	"grind/service/profile"
	"grind/service/store/memory"
)

func TestLargeListsWaitForTheBudgetAndSmallOnesDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		design := profile.NewService(profile.Nested, new(memory.Profiles))
		large := profile.List{Kind: profile.Magazine, Name: "large"}
		small := profile.List{Kind: profile.Magazine, Name: "small"}
		image := make([]byte, 1<<20)
		err := design.Append(t.Context(), small, profile.Item{})
		for i := range byte(15) {
			err = errors.Join(err, design.Append(t.Context(), large, profile.Item{ID: uuid.UUID{i}, Data: image}))
		}
		if err != nil {
			t.Fatal(err)
		}
		lists := newListReader(&design)
		open := func(list profile.List) (int64, error) {
			ctx, cancel := context.WithTimeout(t.Context(), requestTime)
			defer cancel()
			_, reserved, err := lists.open(ctx, list)
			return reserved, err
		}

		var each int64
		for range 7 { // of 15 MiB, and 3 MiB to encode an image
			each, err = open(large)
			if err != nil {
				t.Fatal(err)
			}
		}
		if _, err := open(large); !errors.Is(err, errBusy) {
			t.Errorf("an eighth reader got %v", err)
		}
		waited := make(chan error)
		go func() {
			_, err := open(large)
			waited <- err
		}()
		synctest.Wait()
		if reserved, err := open(small); reserved != 0 || err != nil {
			t.Errorf("a small list took %d bytes of the budget: %v", reserved, err)
		}
		lists.budget.Release(each)
		if err := <-waited; err != nil {
			t.Errorf("once another had finished, a reader got %v", err)
		}
	})
}

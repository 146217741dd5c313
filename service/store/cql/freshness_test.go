package cql

import (
	"testing"

	"grind/service/store"
)

func TestAReadMayLagUnlessItsCopiesOverlapTheWrites(t *testing.T) {
	for _, c := range []struct {
		consistency         string
		copies, datacenters int
		want                store.Freshness
	}{
		{"ONE", 1, 1, store.AlwaysFresh},
		{"ONE", 3, 1, store.MayLag},
		{"LOCAL_ONE", 2, 1, store.MayLag},
		{"TWO", 3, 1, store.AlwaysFresh},
		{"TWO", 4, 1, store.MayLag},
		{"LOCAL_QUORUM", 3, 1, store.AlwaysFresh},
		{"LOCAL_QUORUM", 1, 2, store.MayLag},
		{"QUORUM", 1, 2, store.AlwaysFresh},
	} {
		if got := freshness(c.consistency, c.copies, c.datacenters); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

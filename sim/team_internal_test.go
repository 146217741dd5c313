package sim

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"grind/sim/wire"
)

// narrowTeam carries a megabyte at once. It has two workers, of which the first has nothing to say.
type narrowTeam struct {
	Team
	t *testing.T
}

func (n narrowTeam) Barrier(
	_ context.Context, _ string, message []byte, lead func([][]byte) ([]byte, error),
) ([]byte, error) {
	if len(message) > 1000<<10 {
		n.t.Errorf("a message has %d bytes", len(message))
	}
	finished, err := wire.Encode(struct{ HasMore bool }{})
	if err != nil {
		return nil, err
	}
	return lead([][]byte{finished, message})
}

func TestLongFindingsReachTheLeaderInPieces(t *testing.T) {
	for _, length := range []int{0, 1, pieceBytes, 5*pieceBytes + 7} {
		sent := make([]byte, length)
		_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
		var got [][]byte
		m := member{team: narrowTeam{t: t}, others: 1}
		err := gatherLong(t.Context(), m, "findings", sent, func(all [][]byte) error {
			got = append(got, all...)
			return nil
		})
		if err != nil || !slices.EqualFunc(got, [][]byte{nil, sent}, bytes.Equal) {
			t.Errorf("%d bytes did not arrive once and whole: %v", length, err)
		}
	}
}

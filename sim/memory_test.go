package sim

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"grind/input"
)

func TestARunMustFitTheLowerOfTheMachineAndItsContainer(t *testing.T) {
	noContainer := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	const small, vast = 200e6, 1e15
	for name, c := range map[string]struct {
		container memlimit.Provider
		needs     int64
		refusal   string
	}{
		"fits its container":          {memlimit.Limit(small), small, ""},
		"too large for its container": {memlimit.Limit(small), small + 1, "its container is limited to 200 MB"},
		"fits the machine":            {noContainer, small + 1, ""},
		"too large for the machine":   {noContainer, vast, "the machine has"},
		"a limit above the machine's": {memlimit.Limit(math.MaxUint64), vast, "the machine has"},
	} {
		err := requireMemory(c.needs, usableMemory(c.container))
		if input.IsBad(err) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

package workload_test

import (
	"encoding/binary"
	"testing"

	"github.com/google/uuid"

	"grind/scenarios/config"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// The ids of a file may begin with a time or a counter, which would put all of a day's in the sample, or none.
func TestReadsAreSampledEvenlyWhateverTheIDs(t *testing.T) {
	s := config.Defaults()
	source := traffic.NewGenerator(s.Traffic, 1)
	feed := workload.NewFeed(&s, source)
	aDay := source.Size() / int64(7*s.Traffic.Weeks)
	for _, pattern := range []string{"00000000-0000-4000-8000-000000000000", "f19b8e2a-0000-7000-8000-000000000000"} {
		id, counted := uuid.MustParse(pattern), 0
		for n := range aDay {
			binary.BigEndian.PutUint32(id[12:], uint32(n))
			if feed.IsCounted(id, feed.End-1, len(feed.AgeEnds)-1) {
				counted++
			}
		}
		if counted < 300 || counted > 500 {
			t.Errorf("%d of %d ids like %s are counted", counted, aDay, pattern)
		}
	}
}

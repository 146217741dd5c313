package load

import (
	"cmp"
	"slices"
	"time"
)

const (
	shortestStall = 100 * time.Millisecond
	// A slow target at a low rate is silent for the whole of each request. A stall is this many times as long.
	stallsOverUsual = 5
	mostStalls      = 10
)

// Stall is a stretch of the schedule in which operations were due and none was answered.
type Stall struct{ At, Lasts time.Duration }

func (s Stall) end() time.Duration { return s.At + s.Lasts }

// noteSilence keeps the longest few. Those that overlap are one, as several processes saw it.
func (t *Tally) noteSilence(s Stall) {
	if s.Lasts < shortestStall {
		return
	}
	for i, known := range t.silences {
		if s.At < known.end() && known.At < s.end() {
			at := min(s.At, known.At)
			t.silences[i] = Stall{At: at, Lasts: max(s.end(), known.end()) - at}
			return
		}
	}
	t.silences = append(t.silences, s)
	slices.SortStableFunc(t.silences, func(a, b Stall) int { return cmp.Compare(b.Lasts, a.Lasts) })
	t.silences = t.silences[:min(len(t.silences), mostStalls)]
}

// Stalls returns the longest few, in the order that they happened.
func (t *Tally) Stalls() []Stall {
	stalls := slices.DeleteFunc(slices.Clone(t.silences), func(s Stall) bool {
		return s.Lasts < stallsOverUsual*t.usual
	})
	slices.SortFunc(stalls, func(a, b Stall) int { return cmp.Compare(a.At, b.At) })
	return stalls
}

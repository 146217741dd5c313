package reports

import (
	"math"
	"slices"

	"grind/reports/result"
)

// mostPoints keeps a long run's chart legible. Each point then shows the worst of several rounds.
const mostPoints = 120

// latencyOverTime has a line for each variant, through the p99 of each of its rounds at the final age.
func latencyOverTime(all variants, timing func(*result.Variant) *result.Timing) *plot {
	var starts []float64 // of the rounds; a variant lacks one in which all its operations failed
	for _, v := range all.drawn() {
		for _, round := range timing(v).Rounds {
			if round.At != nil {
				starts = append(starts, *round.At)
			}
		}
	}
	starts = slices.Compact(slices.Sorted(slices.Values(starts)))
	p := &plot{}
	if len(starts) < 2 {
		return p
	}
	roundsPerPoint := (len(starts) + mostPoints - 1) / mostPoints
	for together := range slices.Chunk(starts, roundsPerPoint) {
		p.labels = append(p.labels, figure(together[0]))
	}
	for i, v := range all.drawn() {
		worst := slices.Repeat([]float64{math.NaN()}, len(p.labels))
		for _, round := range timing(v).Rounds {
			if round.At == nil {
				continue
			}
			index, _ := slices.BinarySearch(starts, *round.At)
			if point := &worst[index/roundsPerPoint]; math.IsNaN(*point) || round.P99 > *point {
				*point = round.P99
			}
		}
		p.add(v.Name, i, worst...)
	}
	return p
}

func readTiming(v *result.Variant) *result.Timing  { return &v.Read.Timing }
func writeTiming(v *result.Variant) *result.Timing { return &v.Write.Timing }

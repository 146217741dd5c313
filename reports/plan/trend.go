package plan

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"grind/reports/result"
)

// line is a figure of the run at its final age, the weeks that its players had played by then, and how much it grows in
// a week of play.
type line struct{ at, weeks, slope float64 }

func (l line) after(weeks float64) float64 { return max(l.at+l.slope*(weeks-l.weeks), l.at/1000) }

func (l line) times(k float64) line { return line{l.at * k, l.weeks, l.slope * k} }

// fitTrend follows a figure through the last two ages that have it, so that one which has levelled off stays level. One
// that has barely moved is taken for flat, at the mean of the ages that are near it, since a year would make much of
// the noise.
// played turns an age into weeks of play.
func fitTrend(v *result.Variant, played func(float64) float64, figure func(*result.Age) float64) (l line, ages int) {
	var weeks, values []float64
	for i := range v.Ages {
		if value := figure(&v.Ages[i]); value > 0 {
			weeks = append(weeks, played(v.Ages[i].Weeks))
			values = append(values, value)
		}
	}
	ages = len(values)
	switch ages {
	case 0:
		return l, 0
	case 1: // all of it came with age
		return line{values[0], weeks[0], values[0] / weeks[0]}, 1
	}
	l = line{values[ages-1], weeks[ages-1], (values[ages-1] - values[ages-2]) / (weeks[ages-1] - weeks[ages-2])}
	if l.slope > 0.03*values[ages-2]/weeks[ages-2] {
		return l, ages
	}
	return line{
		stat.Mean(slices.DeleteFunc(values, func(x float64) bool { return math.Abs(x/l.at-1) > 0.1 }), nil), l.weeks, 0,
	}, ages
}

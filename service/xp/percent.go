package xp

import "math"

// percentOfLevel is the in-place design with a float32 percentage in the row. Every write rounds it to about seven
// digits, which is a visible amount of XP once a level takes hundreds of thousands.
type percentOfLevel struct{}

func (percentOfLevel) total(curve Curve, row LevelRow) (int64, float64) {
	into := float64(row.Percent) * float64(curve.step(row.Level)) / 100
	whole := math.Floor(into)
	return curve.floor(row.Level) + int64(whole), into - whole
}

func (percentOfLevel) row(curve Curve, mini string, whole int64, fraction float64) LevelRow {
	progress := curve.At(whole)
	percent := (float64(progress.XP) + fraction) * 100 / float64(curve.step(progress.Level))
	return LevelRow{Mini: mini, Level: progress.Level, Percent: float32(percent)}
}

package xp

import "slices"

// DefaultSteps is the XP from each level to the next, from level 1. Levels 1 to 5 and 10 are those of the game
// modelled; the others are filled in, at about half as much again a level.
func DefaultSteps() []int64 {
	return []int64{
		1, 3, 6, 10, 20, 35, 60, 100, 160, 250,
		400, 600, 900, 1_400, 2_000, 3_000, 4_500, 7_000, 10_000, 15_000,
		22_000, 33_000, 50_000, 70_000, 100_000, 150_000, 250_000, 400_000, 650_000, 1_000_000,
	}
}

// Curve turns total XP into a level. There is no top level: the last step repeats.
type Curve struct {
	floors []int64 // floors[i] is the total at which level i+1 begins
	last   int64
}

// NewCurve builds a curve from one or more positive steps.
func NewCurve(steps []int64) Curve {
	floors := make([]int64, len(steps))
	for i, step := range steps[:len(steps)-1] {
		floors[i+1] = floors[i] + step
	}
	return Curve{floors: floors, last: steps[len(steps)-1]}
}

// Progress is what a player sees of one mini. A negative total is level 1 with negative XP.
type Progress struct {
	Total  int64 `json:"total"`
	Level  int64 `json:"level"`
	XP     int64 `json:"xp"`
	ToNext int64 `json:"to_next"`
}

// At returns the progress that a total amounts to.
func (c Curve) At(total int64) Progress {
	reached, _ := slices.BinarySearch(c.floors, total+1)
	level := int64(max(reached, 1))
	if reached == len(c.floors) {
		level += (total - c.floors[reached-1]) / c.last
	}
	return Progress{Total: total, Level: level, XP: total - c.floor(level), ToNext: c.floor(level+1) - total}
}

// floor is the total at which a level begins.
func (c Curve) floor(level int64) int64 {
	listed := min(level, int64(len(c.floors)))
	return c.floors[listed-1] + (level-listed)*c.last
}

// step is the XP from a level to the next.
func (c Curve) step(level int64) int64 { return c.floor(level+1) - c.floor(level) }

package oracle

// Steps is the XP from each level to the next, from level 1. The last step repeats.
type Steps []int64

// Level climbs the steps with total XP.
func (s Steps) Level(total int64) int64 {
	for i, step := range s {
		if total < step {
			return int64(i + 1)
		}
		total -= step
	}
	return int64(len(s)+1) + total/s[len(s)-1]
}

// Cost is the least XP that reaches a level.
func (s Steps) Cost(level int64) (total int64) {
	listed := min(level-1, int64(len(s)))
	for _, step := range s[:listed] {
		total += step
	}
	return total + (level-1-listed)*s[len(s)-1]
}

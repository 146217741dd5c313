package traffic

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"sort"

	"github.com/zeebo/xxh3"

	"grind/units"
)

// purpose separates the random streams, so that changing the network does not change what was played.
type purpose byte

const (
	forTraits purpose = iota
	forPlay
	forDelivery
	forLaunch
	forBoard
	forFavourite
	forSkill
	forScore
	forDetails
	forVisit
)

// dice is a seeded stream of random numbers that lives on the stack, which rand.Rand cannot.
type dice struct{ pcg rand.PCG }

func newDice(seed uint64, p purpose, player, day int) dice {
	key := [...]byte{
		byte(p), byte(day), byte(day >> 8), byte(player), byte(player >> 8), byte(player >> 16), byte(player >> 24),
	}
	return diceOf(seed, key[:])
}

// diceFor is for a choice that does not go by the day.
func diceFor(seed uint64, p purpose, a, b uint64) dice {
	key := [17]byte{byte(p)}
	binary.LittleEndian.PutUint64(key[1:], a)
	binary.LittleEndian.PutUint64(key[9:], b)
	return diceOf(seed, key[:])
}

func diceOf(seed uint64, key []byte) (d dice) {
	hash := xxh3.Hash128Seed(key, seed)
	d.pcg.Seed(hash.Hi, hash.Lo)
	return d
}

// fraction is uniform in [0, 1).
func (d *dice) fraction() float64 { return float64(int64(d.pcg.Uint64()>>11)) / (1 << 53) }

// below is uniform in [0, n), for n far smaller than 2^32.
func (d *dice) below(n int) int { return int(d.pcg.Uint64() >> 32 * uint64(n) >> 32) }

func (d *dice) chance(share units.Share) bool { return share > 0 && d.fraction() < float64(share) }

// weighted picks an index in proportion to its weight, in about constant time.
type weighted struct {
	cumulative []float64
	guide      [256]uint32 // where to start looking, for each 256th of the range
}

func newWeighted(weights ...float64) *weighted {
	w, total := &weighted{}, 0.0
	for _, weight := range weights {
		total += weight
		w.cumulative = append(w.cumulative, total)
	}
	for i := range w.cumulative {
		w.cumulative[i] /= total
	}
	for part := range w.guide {
		w.guide[part] = uint32(w.search(0, float64(part)/float64(len(w.guide))))
	}
	return w
}

// newZipf weighs rank k by 1/k.
func newZipf(n int) *weighted { return newZipfOf(n, 1) }

// newZipfOf weighs rank k by 1/k to a power.
func newZipfOf(n int, power float64) *weighted {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = 1 / math.Pow(float64(i+1), power)
	}
	return newWeighted(weights...)
}

func (w *weighted) pick(d *dice) int {
	at := d.fraction()
	return w.search(int(w.guide[int(at*float64(len(w.guide)))]), at)
}

func (w *weighted) search(from int, at float64) int {
	const near = 8 // beyond which the long tail of a large range is searched by halves
	for end := from + near; from < end; from++ {
		if w.cumulative[from] > at {
			return from
		}
	}
	return from + sort.Search(len(w.cumulative)-from, func(i int) bool { return w.cumulative[from+i] > at })
}

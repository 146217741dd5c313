package leaderboard

import (
	"context"
	"math/bits"
)

// A band is a range of scores about a thousandth as wide as they are high, so bands suit any game's scale.
// A tier is a run of bands, and has a partition to itself. Stored rows depend on both numbers.
const (
	bandsInDoubling = 1024
	bandsInTier     = 32
	// allTiers stands in a tier's place for the partition that counts the tiers.
	allTiers = -1
)

func bandOf(score int64) int64 {
	dropped := max(bits.Len64(uint64(score))-bits.Len64(bandsInDoubling), 0)
	return int64(dropped)*bandsInDoubling + score>>dropped
}

func tierOf(score int64) int64 { return bandOf(score) / bandsInTier }

func lowestIn(band int64) int64 {
	dropped := max(band/bandsInDoubling-1, 0)
	return (band - dropped*bandsInDoubling) << dropped
}

func highestIn(band int64) int64 { return lowestIn(band+1) - 1 }

// count is how many players are in a band, or in a tier.
type count struct {
	of      int64
	players int
}

// eachCount visits the counts of a tier's bands, or of allTiers, from high down to low.
func eachCount(ctx context.Context, t Tables, board Board, tier, low, high int64, visit func(count)) error {
	return t.Scan(ctx, Counts, Query{Board: board, Tiers: []int64{tier}, Low: low, High: high, Limit: Everyone},
		func(row *Row) bool {
			visit(count{row.Score, int(row.Value)})
			return true
		})
}

// recount makes the counts of a score's band and tier true. It returns only when it has seen them so after its own
// last write, and so does every other writer: whoever writes last leaves them right, with no lock or increment.
func recount(ctx context.Context, t Tables, board Board, score int64) error {
	band, tier := bandOf(score), tierOf(score)
	for {
		var inBand, storedForBand, inOtherBands, storedForTier int
		err := t.Scan(ctx, Tiers, Query{
			Board: board, Tiers: []int64{tier}, Low: lowestIn(band), High: highestIn(band), Limit: Everyone,
		},
			func(*Row) bool { inBand++; return true })
		if err != nil {
			return err
		}
		err = eachCount(ctx, t, board, tier, 0, MaxScore, func(c count) {
			if c.of == band {
				storedForBand = c.players
			} else {
				inOtherBands += c.players
			}
		})
		if err != nil {
			return err
		}
		if err := eachCount(ctx, t, board, allTiers, tier, tier,
			func(c count) { storedForTier = c.players }); err != nil {
			return err
		}
		if storedForBand == inBand && storedForTier == inBand+inOtherBands {
			return nil
		}
		if err := t.Put(ctx, Counts, Row{Board: board, Tier: tier, Score: band, Value: int64(inBand)}); err != nil {
			return err
		}
		if err := t.Put(ctx, Counts, Row{
			Board: board, Tier: allTiers, Score: tier, Value: int64(inBand + inOtherBands),
		}); err != nil {
			return err
		}
	}
}

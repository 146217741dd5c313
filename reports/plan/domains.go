package plan

import (
	"fmt"

	"grind/reports/result"
)

// scaling is how a domain's figures go with more players and older accounts. The zero value suits a domain whose
// players have rows of their own, and whose reads are counted for every account.
type scaling struct {
	// countsRecentReads is set if reads are counted for recent deliveries, and so only for those who are playing.
	countsRecentReads bool
	// sharesRows is set if every player adds to the rows that each one reads.
	sharesRows bool
	// rowPerPlayer is set if no partition has more rows than there are players.
	rowPerPlayer bool
	// weeksToFullDocument is the age at which the run's largest document is full, or 0 if it never is.
	weeksToFullDocument float64
	// mostCrowd is how many times the run's players can be planned for, or 0 for any number. Beyond it the variant is
	// refused, and whyLimited says why.
	mostCrowd  float64
	whyLimited string
}

// scalingOf looks a variant up in the table of domains, by the part of a result that it has.
func scalingOf(r *result.Result, v *result.Variant) scaling {
	switch {
	case v.Leaderboards != nil:
		return scaling{
			countsRecentReads: true, sharesRows: true, rowPerPlayer: v.Leaderboards.RowPerPlayer, mostCrowd: 2,
			whyLimited: "has boards that every player adds to, so what an operation costs depends on how many there " +
				"are. Repeat the run with at least half of the --players",
		}
	case v.Profiles != nil:
		return scaling{countsRecentReads: true, weeksToFullDocument: known(v.Profiles.WeeksToLimit)}
	case v.Check != nil:
		return scalingOfOwnDesign(v.Check, r.Traffic.Players)
	}
	return scaling{}
}

func scalingOfOwnDesign(check *result.Check, players int64) scaling {
	const aboutTheSame = 1.1
	// A partition is taken to be shared if it gets a share that matters, and far more than the busiest player sends.
	const leastShare, timesAveragePlayer = 0.02, 25
	hottest := known(check.HottestShare)
	switch {
	case check.FullScans > 0:
		return scaling{mostCrowd: aboutTheSame, whyLimited: "has a statement that looks through every player's rows, " +
			"so what it costs depends on how many there are. " +
			"Give that statement a key or an index, or repeat the run with all of the --players"}
	case hottest > leastShare && hottest*float64(players) > timesAveragePlayer:
		return scaling{mostCrowd: aboutTheSame, whyLimited: fmt.Sprintf("sends %.3g%% of all deliveries to one "+
			"partition or document, which grows with the players and which more servers cannot share. "+
			"Put the player in its key, or repeat the run with all of the --players", 100*hottest)}
	}
	return scaling{}
}

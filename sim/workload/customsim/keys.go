package customsim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"grind/reports/result"
	"grind/service/custom"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/units"
)

// followedDeliveries bounds the work of a check. It follows whole players, from the first.
const followedDeliveries = 2_000_000

// keyStats is where a write's keys put the events.
type keyStats struct {
	custom.TableWrite
	params []custom.Param
	limits []store.SizeLimit

	players, allPlayers int
	span                units.Duration // of the traffic
	// Of the distinct events: all, those that met another's row, and those that met a later one's.
	events, collisions, overtaken int64
	// The most that one partition has, or one document that is appended to.
	rows, bytes int64
	// All the deliveries, and those that go to the busiest partition or document.
	deliveries, hottest int64
}

func (k *keyStats) uses(args []int, test func(custom.Param) bool) bool {
	return slices.ContainsFunc(args, func(arg int) bool { return test(k.params[arg]) })
}

// unit is the key of what grows: a partition, or else a document.
func (k *keyStats) unit() []int {
	if k.Partition != nil {
		return k.Partition
	}
	return k.Key
}

// heatKey is the unit's key without its buckets, since all the traffic of a moment goes to the same one of those.
func (k *keyStats) heatKey() []int {
	return slices.DeleteFunc(slices.Clone(k.unit()), func(arg int) bool {
		p := k.params[arg]
		return p.MovesOn() && !p.IsEventID() && !p.IsEventTime()
	})
}

func (w *Workload) followKeys(
	ctx context.Context, v *variant, step *custom.Step, write custom.TableWrite,
) (*keyStats, error) {
	k := &keyStats{
		TableWrite: write, params: step.Params, limits: drivers.Of(v.Store).SizeLimits, allPlayers: w.Players(),
		span: w.End.Sub(w.Start),
	}
	type size struct{ rows, bytes int64 }
	sizes := map[uint64]size{}
	latest := map[uint64]units.Time{}
	heat, heatKey := map[uint64]int64{}, k.heatKey()
	for ; k.players < w.Players() && k.deliveries < followedDeliveries; k.players++ {
		history, err := w.source.History(k.players, units.Forever, nil)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		k.deliveries += int64(len(history))
		for i := range history {
			args := v.design.Args(step, w.writeCall(v, k.players, &history[i]))
			hash := func(sum uint64, which []int) uint64 {
				for _, arg := range which {
					sum = xxh3.HashSeed(write.Encode(arg, args[arg]), sum)
				}
				return sum
			}
			unit := hash(0, k.unit())
			row := hash(hash(0, write.Partition), write.Key)
			d := &history[i]
			busy := hash(0, heatKey)
			heat[busy]++
			k.hottest = max(k.hottest, heat[busy])
			newest, taken := latest[row]
			taken = taken && !write.Fresh
			if taken && d.Time < newest {
				k.overtaken++
			}
			latest[row] = max(newest, d.Time)
			if d.Repeat {
				continue
			}
			k.events++
			if taken {
				k.collisions++
			}
			if !taken || write.Appends {
				s := sizes[unit]
				for arg := range args {
					if !slices.Contains(k.unit(), arg) {
						s.bytes += int64(len(write.Encode(arg, args[arg])))
					}
				}
				s.rows++
				sizes[unit] = s
				k.rows = max(k.rows, s.rows)
				k.bytes = max(k.bytes, s.bytes)
			}
		}
	}
	return k, nil
}

func (k *keyStats) warnings(expect *custom.Expect, weeks float64) []string {
	return slices.DeleteFunc([]string{k.overwriting(expect), k.growth(weeks), k.crowding()},
		func(w string) bool { return w == "" })
}

func (k *keyStats) followed() string {
	if k.players < k.allPlayers {
		return fmt.Sprintf("%s events of the first %s players", humanize.Comma(k.events),
			humanize.Comma(int64(k.players)))
	}
	return humanize.Comma(k.events) + " events"
}

func (k *keyStats) overwriting(expect *custom.Expect) string {
	key := slices.Concat(k.Partition, k.Key)
	// A write that holds none of what is folded, such as one to an index of buckets, may overwrite itself at will.
	holdsValue := slices.ContainsFunc(k.params, func(p custom.Param) bool {
		return p.Name == expect.Of.Name || expect.Op == custom.Count && (p.IsEventID() || p.IsEventTime())
	})
	switch {
	case !k.Overwrites || k.Fresh || !holdsValue || k.uses(key, custom.Param.IsEventID):
		return ""
	case expect.Op == custom.Latest && (k.InEventOrder || k.uses(key, custom.Param.IsEventTime)):
		return ""
	case expect.Op == custom.Latest:
		return fmt.Sprintf("in %s the last write to arrive wins, and %s deliveries of the %s arrive after a later "+
			"event for the same row.", k.Table, humanize.Comma(k.overtaken), k.followed())
	case k.collisions == 0:
		return fmt.Sprintf("the key of %s lacks :event_id, so two events could share a row, though none of the %s do.",
			k.Table, k.followed())
	}
	return fmt.Sprintf("the key of %s lacks :event_id, so distinct events share a row: "+
		"%s of the %s land on another's, and one of the two is lost.", k.Table, humanize.Comma(k.collisions),
		k.followed())
}

func (k *keyStats) grows() bool {
	return k.Fresh || k.Appends || k.uses(k.Key, custom.Param.MovesOn)
}

func (k *keyStats) isBucketed() bool { return k.uses(k.unit(), custom.Param.MovesOn) }

// isShared reports whether many players write to one partition or document.
func (k *keyStats) isShared() bool {
	return !k.uses(k.unit(), func(p custom.Param) bool { return p.IsPlayer() || p.IsEventID() })
}

// isKnown is false where the server decides which document a write goes to.
func (k *keyStats) isKnown() bool { return k.rows > 0 && (k.Partition != nil || !k.Fresh) }

// largest is the size of the largest partition or document, once all the players have played.
func (k *keyStats) largest() (rows, bytes float64) {
	scale := 1.0
	if k.grows() && k.isShared() { // every player adds to it
		scale = float64(k.allPlayers) / float64(k.players)
	}
	if k.grows() && !k.isBucketed() && k.Lifetime > 0 { // so only the latest are alive
		scale *= min(float64(k.Lifetime)/float64(k.span), 1)
	}
	return scale * float64(k.rows), scale * float64(k.bytes)
}

// hottestShare is that of all the players' deliveries which go to the busiest partition or document.
func (k *keyStats) hottestShare() float64 {
	share := float64(k.hottest) / float64(k.deliveries)
	if k.isShared() {
		return share
	}
	return share * float64(k.players) / float64(k.allPlayers)
}

// addTo keeps the worst figures of all a design's tables.
func (k *keyStats) addTo(checked *result.Check) {
	if !k.isKnown() {
		return
	}
	rows, bytes := k.largest()
	checked.LargestPartitionRows = result.MostOf(checked.LargestPartitionRows, new(int64(rows)))
	checked.LargestPartitionBytes = result.MostOf(checked.LargestPartitionBytes, new(int64(bytes)))
	checked.HottestShare = result.MostOf(checked.HottestShare, new(k.hottestShare()))
}

func (k *keyStats) unitName() string {
	if k.Partition == nil {
		return "document"
	}
	return "partition"
}

func (k *keyStats) crowding() string {
	const hot = 0.25
	if !k.isKnown() || !k.isShared() || k.hottestShare() < hot {
		return ""
	}
	return fmt.Sprintf("%.0f%% of all writes go to one %s of %s at a time, and more servers cannot share that work. "+
		"Put :player in its key.",
		100*k.hottestShare(), k.unitName(), k.Table)
}

func (k *keyStats) growth(weeks float64) string {
	if k.Partition == nil && !k.Appends || k.rows == 0 || len(k.limits) == 0 {
		return ""
	}
	rows, bytes := k.largest()
	nearest := slices.MaxFunc(k.limits, func(a, b store.SizeLimit) int {
		return cmp.Compare(a.Share(rows, bytes), b.Share(rows, bytes))
	})
	limit := nearest.Name
	share := nearest.Share(rows, bytes)
	size := fmt.Sprintf("the largest %s of %s holds %s events and %s of values", k.unitName(), k.Table,
		humanize.Comma(int64(rows)), humanize.Bytes(uint64(bytes)))
	switch {
	case k.grows() && !k.isBucketed() && !k.Expires:
		return fmt.Sprintf("%s after %s, and has no bound: it passes %s after about %s. "+
			"Put a bucket such as :month in its key.", size, units.Weeks(weeks), limit, units.Weeks(weeks/share))
	case share >= 1:
		return fmt.Sprintf("%s, which is %.1f times %s. Use a smaller bucket.", size, share, limit)
	}
	return ""
}

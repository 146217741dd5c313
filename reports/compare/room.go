package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"grind/reports/result"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/units"
)

// Room is how much higher a figure may be in one run than in another of the same code: Times as high, and then Plus.
type Room struct {
	Times, Plus float64
	// Exact is set if the figure repeats to the last digit, so that even a difference within the room is real.
	Exact bool
}

// Limit is the highest value that is allowed.
func (r Room) Limit(before float64) float64 { return before*r.Times + r.Plus }

// Allows reports whether a figure is within the room above another.
func (r Room) Allows(before, after float64) bool {
	const rounding = 1e-9 // a sum of floats depends on their order
	return after <= r.Limit(before)*(1+rounding)
}

// String is the highest value that is allowed, in terms of the baseline's.
func (r Room) String() string {
	text := "baseline"
	if r.Times != 1 {
		text += fmt.Sprintf(" * %.3g", r.Times)
	}
	if r.Plus > 0 {
		text += " + " + strconv.FormatFloat(math.Round(100*r.Plus)/100, 'f', -1, 64)
	}
	return text
}

// otherMoment is the room for a figure of the store's state, when two runs stopped loading at different moments. The
// deliveries that are held back for timing may be half of an age's, and the sample is then of other players.
const otherMoment = 3

// conditions is what decides how well the figures of a pair repeat.
type conditions struct {
	Pair
	a, b     *result.Result
	inA, inB map[string]*float64
}

func (c conditions) underFaults() bool { return len(c.a.Faults) > 0 || len(c.b.Faults) > 0 }

func (c conditions) isOwn() bool { return c.A.IsOwnDesign() || c.B.IsOwnDesign() }

// realRaces is the share of events that really overlap another.
// grind decides how a race ends only for a built-in design on a store.
func (c conditions) realRaces() float64 {
	if c.isOwn() || store.Address(c.A.Store).IsService() || store.Address(c.B.Store).IsService() {
		return max(raceShare(c.a), raceShare(c.b))
	}
	return 0
}

func raceShare(r *result.Result) float64 {
	var scenario struct{ Traffic struct{ Races units.Share } }
	_ = json.Unmarshal(r.Scenario, &scenario) // one that is damaged has none
	return float64(scenario.Traffic.Races)
}

// otherStore says that two variants' stores are not of one kind, or is "".
func (c conditions) otherStore() string {
	kind := func(v *result.Variant) string {
		return cmp.Or(string(drivers.Of(store.Address(v.Store)).Protocol), v.Store)
	}
	if kind(c.A) != kind(c.B) {
		return "the stores differ"
	}
	return ""
}

// sameMoment reports whether both runs stopped loading at the same point. That goes by how much is timed, by the
// ages, by the periods of all the variants' jobs, and by the workers.
func (c conditions) sameMoment() bool {
	return momentOf(c.a, c.A) == momentOf(c.b, c.B)
}

func momentOf(r *result.Result, v *result.Variant) string {
	settings, _ := r.Settings() // one that is damaged then differs
	var ages []float64
	for _, age := range v.Ages {
		ages = append(ages, age.Weeks)
	}
	var periods []units.Duration
	for _, other := range r.Variants {
		if other.Job != nil && other.Load != nil {
			periods = append(periods, other.Job.Period)
		}
	}
	slices.Sort(periods)
	offered := cmp.Or(v.Load, &result.Load{}).Offered
	workers := cmp.Or(r.Workers, &result.Workers{Count: 1}).Count
	kept := r.Dataset != nil
	reused := r.Dataset != nil && r.Dataset.Reused
	return fmt.Sprint(settings.Measure, offered, ages, slices.Compact(periods), workers, kept, reused)
}

func noRoom(conditions, string) (Room, string) { return Room{Times: 1, Exact: true}, "" }

func keyRoom(c conditions, _ string) (Room, string) {
	return Room{Times: 1.01, Exact: true}, c.otherStore()
}

// byChance is the room for a count of chance events, of which one run had so many. None must stay none.
func byChance(events float64) Room {
	if events == 0 {
		return Room{Times: 1}
	}
	return Room{Times: 1.25, Plus: 4 * math.Sqrt(events)}
}

func errorRoom(c conditions, metric string) (Room, string) {
	if c.underFaults() {
		return Room{}, "real faults make requests fail, and never in just the same way"
	}
	if c.inA[metric] == nil {
		return Room{Times: 1}, ""
	}
	// It is the share of failures that repeats, and one run may have timed more than the other.
	kind, _, _ := strings.Cut(metric, ".")
	longer := max(*c.inB[kind+".count"], 1) / max(*c.inA[kind+".count"], 1)
	room := byChance(*c.inA[metric] * longer)
	if room.Plus > 0 {
		room.Times *= longer
	}
	return room, ""
}

// wrongAnswerRoom holds a variant that has been right to no wrong answer at all. For one that was already wrong, it is
// the share that repeats, and only roughly: timing decides which reads overlap a write, and which players are read.
func wrongAnswerRoom(c conditions, _ string) (Room, string) {
	before, after := c.A.AllAnswers(), c.B.AllAnswers()
	switch {
	case c.underFaults() && c.A.Risk != "":
		return Room{}, "the design has a known weakness, and real faults never fall in just the same way"
	case before.WrongAnswers == 0 && c.A.Audit.PlayersWrong == 0:
		return Room{Times: 1}, ""
	case c.underFaults() || c.realRaces() > 0 || !c.sameMoment() || c.A.Saturation != nil || c.B.Saturation != nil:
		return Room{}, "the baseline already has wrong answers, and these runs need not read the same wrong players"
	}
	longer := float64(max(after.AnswersChecked, 1)) / float64(max(before.AnswersChecked, 1))
	inDoubt := float64(before.WrongDuringWrites + before.UnjudgedAnswers)
	room := byChance(max(float64(before.WrongAnswers), 1) * longer)
	return Room{Times: room.Times * longer, Plus: room.Plus + inDoubt*longer}, ""
}

// retryRoom lets a service drop the odd connection, which is what retries are for.
func retryRoom(c conditions, metric string) (Room, string) {
	if c.underFaults() {
		return errorRoom(c, metric)
	}
	if address := store.Address(c.B.Store); address.IsServer() && !address.IsService() {
		return Room{}, "a busy machine can make a database time out while it is loaded"
	}
	const odd, oddShare = 3, 0.001
	room := byChance(known(c.inA[metric]))
	room.Plus += max(odd, oddShare*float64(c.b.Traffic.Deliveries))
	return room, ""
}

func auditCountRoom(c conditions, metric string) (Room, string) {
	switch {
	case c.underFaults() && c.A.Risk != "":
		return Room{}, "the design has a known weakness, and real faults never fall in just the same way"
	case c.underFaults() || c.realRaces() > 0:
		// A design that chance has made wrong in one way may next be wrong in another.
		return byChance(max(known(c.inA[metric]), float64(c.A.Audit.PlayersWrong))), ""
	}
	return Room{Times: 1, Exact: true}, ""
}

// auditAmountRoom takes each wrong player that chance may add to be out by twice the average.
func auditAmountRoom(c conditions, _ string) (Room, string) {
	room, unsteady := auditCountRoom(c, "audit.players_wrong")
	if room.Plus > 0 {
		var amount float64
		for _, metric := range in("audit", "xp_lost", "xp_extra", "lost", "extra") {
			amount += known(c.inA[metric])
		}
		room.Plus *= 2 * amount / float64(c.A.Audit.PlayersWrong)
	}
	return room, unsteady
}

func known(figure *float64) float64 { return *cmp.Or(figure, new(0.0)) }

func stalenessRoom(c conditions, _ string) (Room, string) {
	if d := c.A.Database; d != nil && (d.Settings["cache"] != "" || d.Settings["read_preference"] == "secondary") {
		return Room{}, "how stale a cache or a secondary is depends on the timing"
	}
	if c.underFaults() {
		return Room{}, "real faults never fall in just the same way"
	}
	return Room{Times: 1}, ""
}

// countRoom is for rows, bytes and round trips. A built-in design's are simulated. Those of a user's own are counted
// as they come back, so each race may add or spare a statement.
func countRoom(c conditions, metric string) (Room, string) {
	room := Room{Times: 1.01, Exact: true}
	// so that a rare extra request, where there was none, is not infinitely worse
	if strings.HasSuffix(metric, "_per_write") {
		room.Plus = 0.01
	}
	switch {
	case c.isOwn() && c.underFaults() && !strings.HasPrefix(metric, "read."):
		return Room{}, "a design of your own pays for each redelivery after a fault"
	case c.isOwn() && c.realRaces() > 0:
		room.Times += c.realRaces()
		room.Exact = false
	}
	return room, ""
}

// stateRoom is for a figure of the store's state when it was timed.
func (c conditions) stateRoom(room Room) (Room, string) {
	if !c.sameMoment() {
		room.Times = otherMoment
		room.Exact = false
		room.Plus = max(room.Plus, 1)
	}
	return room, c.otherStore()
}

func sampleRoom(c conditions, _ string) (Room, string) {
	return c.stateRoom(Room{Times: 1.1 + c.realRaces(), Plus: 1})
}

// fileRoom allows for flushes and compactions, which go by a store's own clock.
func fileRoom(c conditions, _ string) (Room, string) {
	return c.stateRoom(Room{Times: 2, Plus: 2})
}

func storedRowRoom(c conditions, _ string) (Room, string) {
	return c.stateRoom(Room{Times: 1.01, Exact: true})
}

// diskRoom allows for the pages and files that are partly empty, which weigh most in a small run.
func diskRoom(c conditions, _ string) (Room, string) {
	return c.stateRoom(Room{Times: 1.25, Plus: 128 << 10})
}

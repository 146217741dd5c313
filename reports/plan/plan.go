// Package plan projects what a result's designs would need for more players and older accounts: servers, disk and cost,
// month by month. It sizes only the kind of server that the result measured. Every player is there from the first day.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"grind/input"
	"grind/reports/compare"
	"grind/reports/result"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/domains"
	"grind/sim/support"
)

// Plan is the projection for each design that can be sized. All that is in a Month, and every When, is projected.
type Plan struct {
	Scenario string `json:"scenario"`
	// From says what was run.
	From struct {
		Players  int64           `json:"players"`
		Weeks    float64         `json:"weeks"`
		Hardware result.Hardware `json:"hardware"`
		Command  string          `json:"command"`
	} `json:"from"`
	Inputs Inputs `json:"inputs"`
	// Sources says where the two inputs that default to the run's came from.
	Sources Sources `json:"sources"`
	// Load is what follows from the inputs, for every design.
	Load    []Figure `json:"load"`
	Designs []Design `json:"designs"`
	Notes   []string `json:"notes"`
}

// Figure is a number that a plan rests on.
type Figure struct {
	Name   string       `json:"name"`
	Value  float64      `json:"value"`
	Unit   string       `json:"unit"`
	Basis  result.Basis `json:"basis"`
	Source string       `json:"source"`
}

// Design is one variant's plan.
type Design struct {
	Name   string `json:"name"`
	Server string `json:"server"`
	// Failure is how it went wrong in the run, if it did. Risk is how it is known to be able to.
	Failure string   `json:"fault,omitempty"`
	Risk    string   `json:"risk,omitempty"`
	Figures []Figure `json:"figures"`
	Months  []Month  `json:"months"`
	Total   Range    `json:"total_cost"`
	// Limits is when the smallest cluster runs out of each thing, the soonest first.
	Limits []Limit `json:"limits"`
	// Sharded is when one replica set is no longer enough. It is nil for a store without shards.
	Sharded        *When `json:"sharded,omitempty"`
	OutgrowsMemory When  `json:"outgrows_memory"`
}

// Month is what a design needs at the end of a month.
type Month struct {
	Month       float64 `json:"month"`
	RowsPerRead float64 `json:"rows_per_read"`
	// Data is one copy. Disk is every copy, with room to compact.
	Data    Range  `json:"data_bytes"`
	Disk    Range  `json:"disk_bytes"`
	Cores   Range  `json:"cores_at_peak"`
	Servers Range  `json:"servers"`
	Cost    Range  `json:"cost"`
	SizedBy string `json:"sized_by"`

	PartitionRows *float64 `json:"largest_partition_rows"`
	Job           *Range   `json:"job_seconds"`
	Drain         Range    `json:"backlog_drain_seconds"`
	// Holds is the highest rate of the server that was measured, with accounts of this age.
	Holds *Range `json:"measured_server_holds_per_second"`
}

// Range is a figure in the low, the likely and the high case.
type Range struct {
	Low  float64 `json:"low"`
	Mid  float64 `json:"likely"`
	High float64 `json:"high"`
}

// When is a month in each case, or nil for not within ten years.
type When struct {
	Earliest *int `json:"earliest"`
	Likely   *int `json:"likely"`
	Latest   *int `json:"latest"`
}

// Limit is when something runs out.
type Limit struct {
	Resource string `json:"resource"`
	When     When   `json:"month"`
}

// What can run out.
const (
	CPU       = "CPU"
	Disk      = "disk"
	Partition = "partition size"
	Document  = "document size"
)

// New makes a plan.
func New(r *result.Result, in Inputs) (*Plan, error) {
	p, models, err := prepare(r, in)
	for _, m := range models {
		p.Designs = append(p.Designs, m.design())
	}
	return p, err
}

// At projects one variant to an age in weeks, as a test against a larger run needs.
func At(r *result.Result, in Inputs, variant string, weeks float64) (Month, error) {
	_, models, err := prepare(r, in)
	if i := slices.IndexFunc(models, func(m *model) bool { return m.Name == variant }); i >= 0 {
		return models[i].month(weeks / weeksPerMonth), nil
	}
	return Month{}, cmp.Or(err, input.Errorf("no variant called %q can be sized", variant))
}

func prepare(r *result.Result, in Inputs) (_ *Plan, models []*model, _ error) {
	if r.Partial {
		return nil, nil, fmt.Errorf("the result %w", compare.ErrPartial)
	}
	settings, err := r.Settings()
	if err := cmp.Or(err, in.check()); err != nil {
		return nil, nil, err
	}
	t := r.Traffic
	ran := float64(t.Entries) / float64(t.Players) / t.Weeks
	if ran <= 0 || math.IsNaN(ran) || math.IsInf(ran, 0) {
		return nil, nil, input.Errorf("the result has no traffic to scale")
	}
	deliveriesPerEntry := float64(t.Deliveries) / float64(t.Entries)
	played := turnoverOf(r, settings)
	playing := float64(t.Entries) / float64(t.Players) / played.ofEveryone(t.Weeks)
	sources := Sources{Entries: "--entries", Reads: "--reads"}
	if in.Entries == 0 {
		in.Entries, sources.Entries = played.typical(playing)
	}
	if in.Reads == 0 {
		in.Reads = settings.Measure.ReadsPerWrite * in.Entries * deliveriesPerEntry / 7
		sources.Reads = fmt.Sprintf("the scenario's %.3g reads for each write", settings.Measure.ReadsPerWrite)
	}
	reads := float64(in.Players) * in.Reads * 7 / week
	writes := float64(in.Players) * in.Entries * deliveriesPerEntry / week

	p := &Plan{Scenario: r.Name, Inputs: in, Sources: sources, Load: []Figure{
		{
			"the run's entries", playing, "a player a week", result.Measured,
			"its traffic, while its players were playing",
		},
		{"deliveries an entry", deliveriesPerEntry, "", result.Measured, "its traffic"},
		{"writes", writes, "a second", result.Projected, "on average"},
		{"reads", reads, "a second", result.Projected, "on average"},
	}}
	p.From.Players = t.Players
	p.From.Weeks = t.Weeks
	p.From.Hardware = r.Hardware
	p.From.Command = r.Command
	var refusals []error
	for i := range r.Variants {
		v := &r.Variants[i]
		if reason := refusal(v, scalingOf(r, v), float64(in.Players)/float64(t.Players)); reason != "" {
			p.Notes = append(p.Notes, v.Name+" is left out: it "+reason)
			refusals = append(refusals, errors.New(v.Name+" "+reason))
			continue
		}
		activity := in.Entries / playing
		models = append(models, &model{
			costsOf(r, v, in, played, activity, settings.Measure.ReadsPerWrite), in, reads, writes, activity,
		})
		if busy := models[len(models)-1].busy; busy < 1-float64(in.Headroom) {
			p.Notes = append(p.Notes, fmt.Sprintf("%s missed its goal with %.0f%% of the machine's CPU in use, "+
				"so only %.2g of each server's cores are counted on. "+
				"If other work was in its way, repeat the search on a quiet machine.", v.Name, 100*busy,
				busy*in.NodeCores))
		}
	}
	if len(models) == 0 {
		return nil, nil, input.Errorf("this result cannot size a cluster:\n%w", errors.Join(refusals...))
	}
	return p, models, nil
}

// refusal says why a variant cannot be sized, or "".
func refusal(v *result.Variant, scales scaling, crowd float64) string {
	_, ages := fitTrend(v, ofOldest, func(a *result.Age) float64 { return known(a.Read.RowsPerRead) })
	domain := domains.Of(&config.Scenario{Variants: []config.Variant{{Design: v.Design}}})
	switch unsupported := support.Refusal(config.Planning, domain, store.Address(v.Store)); {
	case v.UnderFaults != nil:
		return "ran under faults, which measure neither its growth nor its usual costs. " +
			"Repeat the run with a scenario that has no faults"
	case unsupported != "":
		return fmt.Sprintf("ran on %s, and %s", v.Store, unsupported)
	case v.Database == nil:
		return "has no description of its database"
	case v.Database.Settings["cache"] != "" || v.Database.Settings["read_preference"] == "secondary":
		return "reads from a cache or from secondaries, which a plan does not size"
	case scales.mostCrowd > 0 && crowd > scales.mostCrowd:
		return scales.whyLimited
	case ages < 2 || known(v.Read.RowsPerRead) == 0:
		return "was read at only one age, so its growth is unknown. Repeat the run with more --weeks"
	case v.Read.Service == nil || v.Write.Service == nil:
		return "has no timed reads or no timed writes. Repeat the run with a longer --duration"
	}
	return ""
}

func (m *model) design() Design {
	d := Design{
		Name: m.Name, Server: m.Database.Version, Risk: m.Risk, Figures: m.figures, Limits: m.limits(),
		OutgrowsMemory: m.outgrowsMemory(), Failure: failureOf(m.Variant),
	}
	for number := range m.in.Months {
		month := m.month(float64(number + 1))
		d.Months = append(d.Months, month)
		d.Total = Range{d.Total.Low + month.Cost.Low, d.Total.Mid + month.Cost.Mid, d.Total.High + month.Cost.High}
	}
	never := new(mostMonths + 1)
	slices.SortStableFunc(d.Limits, func(a, b Limit) int {
		return *cmp.Or(a.When.Likely, never) - *cmp.Or(b.When.Likely, never)
	})
	if m.sizing.Sharding != nil {
		d.Sharded = new(m.firstMonth(func(n need) float64 { return n.units }))
	}
	return d
}

// failureOf says how a variant went wrong in the run, or is "".
func failureOf(v *result.Variant) string {
	switch {
	case v.Audit.PlayersWrong > 0:
		return fmt.Sprintf("gave wrong answers to %.3g%% of the players",
			100*float64(v.Audit.PlayersWrong)/float64(v.Audit.PlayersChecked))
	case v.AllAnswers().WrongAnswers > 0:
		return "gave wrong answers under load"
	case v.HasErrors():
		return "had operations fail"
	}
	return ""
}

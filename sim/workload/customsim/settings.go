package customsim

import (
	"cmp"
	"fmt"

	"grind/scenarios/config"
	"grind/sim/workload"
	"grind/units"
)

const longestSettle = units.Hour

func keys(s *config.Scenario) []string {
	set := workload.SetKeys(map[string]bool{
		"traffic.fields": s.Traffic.Fields != nil, "expect": s.Expect != nil,
		"measure.writes_per_read": s.Measure.WritesPerRead > 0,
	})
	if s.Traffic.Fields == nil { // the events then have the fields of grants
		set = append(set, workload.GrantKeys(s)...)
	}
	return set
}

func variantKeys(v config.Variant) []string {
	return workload.SetKeys(map[string]bool{
		"period": v.Period != nil, "grace": v.Grace != nil, "headers": v.Headers != nil, "settle": v.Settle != 0,
	})
}

func checkSettings(s *config.Scenario, invalid workload.Invalid) {
	s.Traffic.CheckFields(s.Events != "", invalid.Under("traffic"))
	s.CompileExpect(invalid)
}

// resolveVariant checks what the steps themselves do not show.
func resolveVariant(v *config.Variant, invalid workload.Invalid) {
	switch {
	case v.Design != config.OwnDesign:
		invalid("design", "cannot go with steps of the variant's own: remove one or the other")
	case len(v.Write.Each()) == 0 || len(v.Read.Each()) == 0:
		invalid("name", "a design of your own needs write and read steps")
	case v.Headers != nil && !v.Store.IsService():
		invalid("headers", "are for a service")
	case v.Settle > longestSettle:
		invalid("settle", fmt.Sprint("may be at most ", longestSettle))
	case v.Compaction != "" || v.Compression != "":
		invalid("schema", "is your own, so set its compaction and compression there, and not as options")
	case v.Job == nil && (v.Period != nil || v.Grace != nil):
		invalid("name", "a design of your own takes period and grace only beside a job")
	case v.Job != nil:
		v.Period = cmp.Or(v.Period, new(units.Day))
		if *v.Period < units.Minute || *v.Period > config.LongestPeriod ||
			v.Grace != nil && *v.Grace > config.LongestPeriod {
			invalid("period", fmt.Sprintf("must be from 1m to %s, and grace no longer than that", config.LongestPeriod))
		}
	}
}

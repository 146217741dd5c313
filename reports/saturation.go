package reports

import (
	"cmp"
	"fmt"
	"slices"

	"grind/reports/result"
)

func isSaturated(v *result.Variant) bool { return v.Saturation != nil }

func saturationBlock(all variants) Block {
	all = all.where(isSaturated)
	if len(all) == 0 {
		return Block{}
	}
	goal := all[0].Saturation
	cpu := func(heading string, of func(*result.Saturation) *float64) column {
		return column{heading, func(v *result.Variant) string { return optional(of(v.Saturation)) }}
	}
	return Block{
		Lines: []string{fmt.Sprintf("The most operations a second that each held with p%g under %g ms and no errors, "+
			"and the CPU for one in µs (measured):", goal.Percentile, goal.GoalMillis)},
		Table: tabulate(all,
			column{"holds", func(v *result.Variant) string {
				if v.Saturation.IsLowerBound() {
					return "at least " + figure(v.Saturation.Rate)
				}
				return figure(v.Saturation.Rate)
			}},
			column{"limited by", func(v *result.Variant) string { return string(v.Saturation.LimitedBy) }},
			cpu("server", func(s *result.Saturation) *float64 { return s.ServerMicros }),
			cpu("for a read", func(s *result.Saturation) *float64 { return s.ServerMicrosPerRead }),
			cpu("for a write", func(s *result.Saturation) *float64 { return s.ServerMicrosPerWrite }),
			cpu("grind", func(s *result.Saturation) *float64 { return s.GeneratorMicros }),
		),
	}
}

// limits says plainly where a rate is not the database's own limit.
func limits(all variants) (lines []string) {
	all = all.where(isSaturated)
	say := func(text string, test func(*result.Saturation) bool) {
		if some := all.where(func(v *result.Variant) bool { return test(v.Saturation) }); len(some) > 0 {
			lines = append(lines, "Under "+list(some.names())+", "+text)
		}
	}
	by := func(limit result.Limit) func(*result.Saturation) bool {
		return func(s *result.Saturation) bool { return s.LimitedBy == limit }
	}
	say("the generator was the limit, not the database, which may hold more. Give grind more cores, "+
		"or a machine of its own.", by(result.ByGenerator))
	say("the search reached its max_rate and found no limit.", by(result.ByMaxRate))
	say("the store ran inside grind, so the rate is that of the two together, and says nothing of a server.",
		by(result.ByProcess))
	say("a rate far above this one held for a moment, so the machine or the server was unsteady. Repeat the search.",
		func(s *result.Saturation) bool {
			return s.Rate > 0 && slices.ContainsFunc(s.Trials, func(t result.Trial) bool {
				return t.Held && t.Offered > 1.4*s.Rate
			})
		})
	say("no rate met the goal.", func(s *result.Saturation) bool { return s.Rate == 0 })
	say("the server shared this machine's cores with grind, and would hold more with them to itself.",
		func(s *result.Saturation) bool {
			return s.LimitedBy == result.ByTarget && s.ServerMicros != nil
		})
	return lines
}

func byRate(s *result.Saturation) []result.Trial {
	return slices.SortedStableFunc(slices.Values(s.Trials), func(a, b result.Trial) int {
		return cmp.Compare(a.Offered, b.Offered)
	})
}

// curvePlot draws each rate's latest trial.
func curvePlot(s *result.Saturation) *plot {
	p := &plot{}
	trials := byRate(s)
	var medians, tails, goal []float64
	for i, t := range trials {
		if i == len(trials)-1 || trials[i+1].Offered != t.Offered {
			p.labels = append(p.labels, compact(t.Offered))
			medians = append(medians, t.P50)
			tails = append(tails, t.AtGoal)
			goal = append(goal, s.GoalMillis)
		}
	}
	p.add("p50", 0, medians...)
	p.add(fmt.Sprintf("p%g", s.Percentile), 1, tails...)
	p.add("the goal", 7, goal...)
	return p
}

func trialTable(all variants) (t Table) {
	for _, v := range all.where(isSaturated) {
		t.Header = []string{
			"variant", "offered/s", "achieved/s", "seconds", "p50 ms", fmt.Sprintf("p%g ms", v.Saturation.Percentile),
			"errors", "server cores", "grind cores", "held",
		}
		for _, trial := range byRate(v.Saturation) {
			t.Rows = append(t.Rows, []string{
				v.Name, figure(trial.Offered), figure(trial.Achieved), figure(trial.Seconds), figure(trial.P50),
				figure(trial.AtGoal), count(trial.Errors),
				optional(trial.ServerCores), figure(trial.GeneratorCores), yesOrNo(trial.Held),
			})
		}
	}
	return t
}

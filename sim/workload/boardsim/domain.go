package boardsim

import (
	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/leaderboard"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Domain is leaderboards: plays of tracks, ranked on a board for each track and mode.
func Domain() workload.Domain {
	return workload.Domain{
		Name:    config.Leaderboards,
		Designs: designs(),
		Builtin: "leaderboards",
		Keys: func(s *config.Scenario) []string {
			return workload.SetKeys(map[string]bool{"leaderboards": s.Leaderboards != traffic.DefaultLeaderboards()})
		},
		Check: func(s *config.Scenario, invalid workload.Invalid) {
			s.Leaderboards.Check(s.Traffic.Weeks, invalid.Under("leaderboards"))
		},
		Served: &workload.Served{
			DefaultDesign: "best-safe",
			Configure:     func(service *api.Config, v config.Variant) { service.Info.Leaderboards = v.Design },
			Running:       func(info api.Info) config.Variant { return config.Variant{Design: info.Leaderboards} },
		},
		Generate: func(s *config.Scenario) traffic.Source {
			return traffic.NewLeaderboards(s.Traffic, s.Leaderboards, s.Seed)
		},
		EventFormat: eventFormat,
		New:         func(setup workload.Setup) (workload.Workload, error) { return New(setup) },
	}
}

func designs() (all []workload.Design) {
	for _, k := range leaderboard.Kinds() {
		all = append(all, workload.Design{Name: k.Name, Write: k.Write, Read: k.Read, Weakness: k.Weakness})
	}
	return all
}

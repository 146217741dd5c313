package customsim

import (
	"slices"
	"time"

	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Domain is the designs that users write themselves, as steps in a scenario.
func Domain() workload.Domain {
	return workload.Domain{
		Name:           config.Own,
		Defines:        func(v config.Variant) bool { return v.IsSet() || v.Design == config.OwnDesign },
		Keys:           keys,
		VariantKeys:    variantKeys,
		Check:          checkSettings,
		ResolveVariant: resolveVariant,
		Compile: func(s *config.Scenario, v config.Variant) error {
			_, err := s.OwnDesign(v)
			return err
		},
		HasJobs:     true,
		EntryCost:   entryCost,
		Generate:    func(s *config.Scenario) traffic.Source { return traffic.NewGenerator(s.Traffic, s.Seed) },
		EventFormat: eventFormat,
		New: func(setup workload.Setup) (workload.Workload, error) {
			return New(setup.Scenario, setup.Share(), setup.Prefix)
		},
		SimulateLabel: "Trying the statements",
	}
}

// entryCost counts each step of a write as a request.
func entryCost(s *config.Scenario, v config.Variant, cost store.EntryCost) store.EntryCost {
	cost.Time *= time.Duration(len(v.Write.Each()))
	for _, field := range s.Traffic.Fields {
		for _, size := range slices.Concat(field.Text, field.Bytes) {
			cost.DiskBytes += int64(size)
		}
	}
	return cost
}

package xpsim

import (
	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/service/store/memory"
	"grind/service/xp"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// Domain is XP: grants that add up to each player's totals and levels.
func Domain() workload.Domain {
	return workload.Domain{
		Name:             config.XPDomain,
		Designs:          designs(),
		Builtin:          "xp-rollups",
		Keys:             keys,
		VariantKeys:      variantKeys,
		Check:            checkSettings,
		ResolveVariant:   resolveVariant,
		HasJobs:          true,
		SpansDatacenters: true,
		EntryCost:        entryCost,
		Served:           &workload.Served{DefaultDesign: "rollup-safe", Configure: configureService, Running: running},
		Generate:         func(s *config.Scenario) traffic.Source { return traffic.NewGenerator(s.Traffic, s.Seed) },
		EventFormat:      eventFormat,
		New: func(setup workload.Setup) (workload.Workload, error) {
			return New(setup.Scenario, setup.Share())
		},
	}
}

func designs() (all []workload.Design) {
	for _, k := range xp.Kinds() {
		all = append(all, workload.Design{Name: k.Name, Write: k.Write, Read: k.Read, Weakness: k.Weakness})
	}
	return all
}

func entryCost(_ *config.Scenario, v config.Variant, cost store.EntryCost) store.EntryCost {
	cost.DiskBytes += drivers.Of(v.Store).Costs.IndexBytes * int64(len(v.Indexes))
	design, settings := v.XPDesign(xp.NewCurve(xp.DefaultSteps()))
	if !memory.RequestsOf(design, settings.Grace).KeepsLedger() {
		cost.DiskBytes = 0 // fewer rows, but each is rewritten in every slice
	}
	return cost
}

func configureService(service *api.Config, v config.Variant) {
	service.Curve = xp.NewCurve(xp.DefaultSteps())
	design, settings := v.XPDesign(service.Curve)
	service.XP = design
	service.Info.XP = v.Design
	service.Info.Period = settings.Period
	service.Info.Grace = settings.Grace
	service.Info.Skew = settings.Skew
}

func running(info api.Info) config.Variant {
	v := config.Variant{Design: info.XP}
	kind, _ := xp.FindKind(info.XP) // a design that is not known has no settings
	if kind.Settings.Period != 0 {
		v.Period = &info.Period
	}
	if kind.Settings.Grace != 0 {
		v.Grace = &info.Grace
	}
	if kind.Settings.Skew != 0 {
		v.Skew = &info.Skew
	}
	return v
}

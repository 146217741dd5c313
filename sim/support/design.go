package support

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"grind/service/store"
	"grind/service/store/drivers"
	"grind/sim/workload"
)

// DesignRefusal says why a store that holds a domain cannot run one of its built-in designs. It returns "" if it can.
// A service is not asked here: it has whichever design it was started with.
func DesignRefusal(domain workload.Domain, name string, address store.Address) string {
	for _, design := range domain.Designs {
		runs := func(d store.Driver) bool { return d.Holds(store.Domain(domain.Name)) && d.Can(design.Needs) }
		if design.Name == name && !address.IsService() && !runs(drivers.Of(address)) {
			return fmt.Sprintf("%s needs %s, which this store does not have: choose %s; or here, the design %s",
				name, design.Needs, drivers.Choices(runs), english.WordSeries(DesignsOn(domain, address), "or"))
		}
	}
	return ""
}

// DesignsOn lists those of a domain's built-in designs that a store can run.
func DesignsOn(domain workload.Domain, address store.Address) (names []string) {
	for _, design := range domain.Designs {
		if address.IsService() || drivers.Of(address).Can(design.Needs) {
			names = append(names, design.Name)
		}
	}
	return names
}

package xpsim

import (
	"strconv"

	"grind/scenarios/config"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// eventFormat is that of a file of grants. A grant needs no decoding, since it is a traffic.Event as it stands.
func eventFormat(*config.Scenario) eventfile.Format {
	format := eventfile.Around(
		eventfile.Column{Name: "mini", Kind: eventfile.Label},
		eventfile.Column{Name: "amount", Kind: eventfile.Amount},
	)
	format.WithoutHeader = format.Names()
	return format
}

// EventValues implements workload.Workload.
func (*Workload) EventValues(d *traffic.Addressed) []string {
	return []string{d.Mini, strconv.FormatInt(d.Amount, 10)}
}

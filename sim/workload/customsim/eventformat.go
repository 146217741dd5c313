package customsim

import (
	"grind/scenarios/config"
	"grind/service/custom"
	"grind/sim/eventfile"
	"grind/sim/traffic"
)

// eventFormat has a column for each of the scenario's fields. traffic.Own reads their values back.
func eventFormat(s *config.Scenario) eventfile.Format {
	format := grantFormat()
	if len(s.Traffic.Fields) > 0 {
		var columns []eventfile.Column
		for _, field := range s.Traffic.OwnFields() {
			columns = append(columns, eventfile.Column{Name: field.Name, Kind: columnKind(field.Kind)})
		}
		format = eventfile.Around(columns...)
	}
	format.TimeLayout = "2006-01-02T15:04:05.000Z"
	return format
}

// grantFormat is for a scenario without fields, whose events are XP grants.
func grantFormat() eventfile.Format {
	format := eventfile.Around(
		eventfile.Column{Name: "amount", Kind: eventfile.Amount},
		eventfile.Column{Name: "mini", Kind: eventfile.Label},
	)
	format.WithoutHeader = []string{"event_id", "player", "mini", "amount", "occurred_at", "delivered_at"}
	return format
}

func columnKind(kind custom.Kind) eventfile.Kind {
	switch kind {
	case custom.Int:
		return eventfile.Whole
	case custom.Float:
		return eventfile.Fraction
	case custom.Time:
		return eventfile.Time
	case custom.Bool:
		return eventfile.Bool
	}
	return eventfile.Text
}

// EventValues implements workload.Workload.
func (w *Workload) EventValues(d *traffic.Addressed) (values []string) {
	for _, value := range w.source.Event(&d.Event).Values {
		values = append(values, value.String())
	}
	return values
}

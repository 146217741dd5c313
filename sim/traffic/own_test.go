package traffic_test

import (
	"math"
	"testing"

	"go.yaml.in/yaml/v3"

	"grind/service/custom"
	"grind/sim/traffic"
	"grind/units"
)

func TestFieldsAndShapesFollowTheirTheory(t *testing.T) {
	config := traffic.Defaults()
	err := yaml.Unmarshal([]byte(`
players: "3000"
weeks: "2"
per_week: "70"
hours: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0]
ramp: {from: 0, to: 2}
spikes: [{at: 10d2h, lasts: 1h, times: 25}]
fields:
  a: {one_of: [x, y, z], weights: [3, 0, 1]}
  b: {int: [1, 100000], zipf: 1.5}
  c: {text: [10, 30]}
  d: {float: [-1, 0]}`), &config)
	if err != nil {
		t.Fatal(err)
	}
	source := traffic.NewOwn(traffic.NewGenerator(config, 3), config, 3)
	seen := map[string]float64{}
	_ = source.Stream(t.Context(), nil, func(d traffic.Addressed, _ string) error {
		v := source.Event(&d.Event).Values
		since := d.Time.Sub(traffic.Start)
		for name, amount := range map[string]bool{
			"events": true, v[0].Text: true, "first": v[1] == custom.IntOf(1), "fourth": v[1] == custom.IntOf(4),
			"week 1": since < units.Week,
			"spike":  since/units.Hour == 10*24+2, "noon": since%units.Day/units.Hour/2 == 6,
		} {
			if amount {
				seen[name]++
			}
		}
		seen["letters"], seen["sum"] = seen["letters"]+float64(len(v[2].Text)), seen["sum"]+v[3].Float
		return nil
	})
	const usual, spike, zeta = 3000 * 140, 3000 * 10 * 1.5, 2.606
	events := seen["events"]
	for name, want := range map[string]float64{
		"events": usual + spike, "spike": spike, "week 1": usual / 4, "noon": usual / 4,
		"x": 0.75 * events, "first": events / zeta, "fourth": events / zeta / 8, "letters": 20 * events,
		"sum": -events / 2,
	} {
		if math.Abs(seen[name]/want-1) > 0.05 {
			t.Errorf("%s: got %.0f, want about %.0f", name, seen[name], want)
		}
	}
	if seen["y"] > 0 || math.Abs(float64(source.Size())/events-1) > 0.05 {
		t.Errorf("%.0f of a choice with no weight, and %d events expected", seen["y"], source.Size())
	}
}

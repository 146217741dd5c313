package sim

import (
	"context"

	"grind/scenarios"
	"grind/service/api"
	"grind/sim/k6"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// ExportK6 writes the scenario's deliveries, each with its reads, for k6 to send to the service that the scenario
// names.
// They are recorded from the very client that Run drives a service with.
func ExportK6(ctx context.Context, s *scenarios.Scenario, options Options, dir string) (*k6.Plan, error) {
	m := s.Measure
	plan := &k6.Plan{URL: s.Store.String(), Rate: int64(m.Rate)}
	pace := k6.Pace{
		Rate: int64(m.Rate), Shape: m.Shape, Duration: m.Duration,
		RequestsEach: int64(1 + m.ReadsPerWrite), FewestUsers: 4 * int64(m.Workers),
	}
	return plan, withEnv(ctx, s, options, func(env *runEnv) error {
		return k6.Write(dir, plan, pace, env.source.Size(), func(delivery func([]api.Request) error) error {
			var requests []api.Request
			recorder := api.NewRecorder(options.Prefix, func(r api.Request) error {
				requests = append(requests, r)
				return nil
			})
			reads := 0
			env.workload.Attach(workload.Backend{Service: recorder, Stored: []int{0}})
			target := env.workload.Target(0)
			return env.source.Stream(ctx, nil, func(d traffic.Addressed, _ string) error {
				requests = requests[:0]
				if err := target.Deliver(ctx, &d); err != nil {
					return err
				}
				for range m.ReadsPerWrite {
					if _, err := target.Read(ctx, &d, reads); err != nil {
						return err
					}
					reads++
				}
				return delivery(requests)
			})
		})
	})
}

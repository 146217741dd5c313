package sim

import (
	"context"
	"fmt"
	"net/http"

	"grind/input"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store/web"
	"grind/sim/k6"
	"grind/sim/support"
	"grind/sim/traffic"
	"grind/sim/workload"
)

// ExportK6 writes the scenario's deliveries, each with its reads, for k6 to send to the service that the scenario
// names. They are recorded from the very target that Run drives a service with.
func ExportK6(ctx context.Context, s *scenarios.Scenario, options Options, dir string) (*k6.Plan, error) {
	if err := scenarios.Resolve(s); err != nil {
		return nil, err
	}
	if err := support.Require(s, config.ExportK6); err != nil {
		return nil, err
	}
	m := s.Measure
	plan := &k6.Plan{Rate: int64(m.Rate)}
	pace := k6.Pace{
		Rate: int64(m.Rate), Shape: m.Shape, Duration: m.Duration,
		RequestsEach: 1 + m.ReadsForEachWrite(), FewestUsers: 4 * int64(m.Workers),
	}
	return plan, withEnv(ctx, s, options, func(env *runEnv) error {
		plan.URL = s.Variants[0].Store.String()
		e := &export{workload: env.workload, readsPerWrite: m.ReadsForEachWrite(), environment: k6.NewEnvironment()}
		own, isOwn := env.workload.(workload.Exporter)
		if !isOwn {
			plan.Served = true
			recorder := api.NewRecorder(options.Prefix, e.recordServed)
			env.workload.Attach(workload.Backend{Service: recorder, Stored: []int{0}})
		} else if len(s.Variants) > 1 {
			return input.Errorf("an export is of one design of your own, and this has %d: choose one with --designs",
				len(s.Variants))
		} else if err := e.attachOwn(ctx, own, options.Prefix); err != nil {
			return err
		}
		plan.Variables = e.environment.Names
		return k6.Write(dir, plan, pace, env.workload.Traffic().Size(), func(emit func(k6.Delivery) error) error {
			return e.stream(ctx, emit)
		})
	})
}

// export turns a workload's traffic into requests.
type export struct {
	workload      workload.Workload
	readsPerWrite float64
	environment   *k6.Environment
	recorded      []k6.Request
}

func (e *export) attachOwn(ctx context.Context, own workload.Exporter, prefix string) error {
	if err := own.SendExternally(ctx, prefix); err != nil {
		return err
	}
	return own.AttachRecorder(ctx, e.recordOwn, e.environment.StandIn)
}

func (e *export) recordServed(r api.Request) error {
	request := k6.Request{Name: r.Name, Method: http.MethodGet, Path: k6.Text{r.Path}, Now: r.Now}
	if r.Body != nil {
		request.Method = http.MethodPost
		request.Body = k6.Text{string(r.Body)}
	}
	e.recorded = append(e.recorded, request)
	return nil
}

func (e *export) recordOwn(r web.Recorded) {
	request := k6.Request{
		Name: fmt.Sprintf("%s on line %d", r.Step.Verb, r.Step.Line), Method: r.Step.Verb,
		Path: e.environment.Text(r.Path), Headers: map[string]k6.Text{}, Body: e.environment.Text(string(r.Body)),
		AlsoAccepts: r.AlsoAccepts,
	}
	for name, value := range r.Headers {
		request.Headers[name] = e.environment.Text(value)
	}
	e.recorded = append(e.recorded, request)
}

func (e *export) takeRecorded() []k6.Request {
	requests := e.recorded
	e.recorded = nil
	return requests
}

func (e *export) stream(ctx context.Context, emit func(k6.Delivery) error) error {
	target := e.workload.Target(0)
	writes, reads := 0, 0
	return e.workload.Traffic().Stream(ctx, nil, func(d traffic.Addressed, _ string) error {
		if err := target.Deliver(ctx, &d); err != nil {
			return err
		}
		writes++
		write := e.takeRecorded()
		for ; float64(reads) < float64(writes)*e.readsPerWrite; reads++ {
			if _, err := target.Read(ctx, &d, reads); err != nil {
				return err
			}
		}
		return emit(k6.Delivery{Write: write, Reads: e.takeRecorded()})
	})
}

package sim

import (
	"context"
	"errors"
	"io"

	"grind/input"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/api"
	"grind/service/store"
	"grind/sim/eventfile"
	"grind/sim/k6"
	"grind/sim/traffic"
	"grind/sim/workload"
	"grind/sim/workload/customsim"
	"grind/sim/workload/xpsim"
	"grind/units"
)

// onSite sets a scenario up, shows any notes on its event file, does some work and cleans up.
func onSite(ctx context.Context, s *scenarios.Scenario, options Options, work func(*site) error) error {
	if err := scenarios.Resolve(s); err != nil {
		return err
	}
	site, err := setUp(ctx, s, options, store.NewName(options.now()))
	if err != nil {
		return err
	}
	for _, note := range site.notes {
		options.Progress.Note(note)
	}
	return errors.Join(work(site), site.close())
}

// Generate writes exactly the events that Run delivers, in delivery order, as csv or jsonl.
func Generate(ctx context.Context, s *scenarios.Scenario, options Options, out io.Writer, format string) error {
	columns := map[config.Domain]string{
		config.XPDomain: eventfile.GrantColumns(), config.Leaderboards: eventfile.SubmissionColumns,
		config.Profiles: eventfile.ActionColumns,
	}
	columns[config.Own] = eventfile.OwnColumns(s.Traffic.OwnFields())
	writer, err := eventfile.NewWriter(out, format, columns[s.Domain])
	if err != nil {
		return err
	}
	return onSite(ctx, s, options, func(site *site) error {
		err := site.source.Stream(ctx, nil, func(d traffic.Addressed, eventName string) error {
			switch source := site.source.(type) {
			case *traffic.Leaderboards:
				return writer.Write(eventfile.SubmissionLine{
					Submission: source.Submission(d.Player, &d.Event), DeliveredAt: d.At,
				})
			case *traffic.Own:
				return writer.Write(eventfile.OwnLine{
					Fields: source.Fields, Player: source.Name(d.Player), EventName: eventName,
					Event: source.Event(&d.Event), DeliveredAt: d.At,
				})
			case *traffic.Profiles:
				return writer.Write(eventfile.NewActionLine(source.Name(d.Player),
					source.Action(source.Name(d.Player), &d.Event), d.Delivery))
			}
			return writer.Write(eventfile.NewGrantLine(site.source.Name(d.Player), eventName, d.Delivery))
		})
		if err != nil {
			return err
		}
		return writer.Flush()
	})
}

// Replay feeds the deliveries up to and including until through the scenario's first variant, one by one, and
// passes on what each player then sees. With until nil it goes on to the last delivery.
func Replay(
	ctx context.Context, s *scenarios.Scenario, options Options, until *units.Time, show func(xpsim.View) error,
) error {
	if s.Domain != config.XPDomain || s.Store.IsService() {
		return input.Errorf("replay is for the XP designs, on a database or in memory")
	}
	return onSite(ctx, s, options, func(site *site) error {
		if err := site.createStores(ctx, options.Progress.Note); err != nil {
			return err
		}
		site.attachStores()
		if until == nil {
			// Jobs after the last delivery change no answer, so there is no need to stop there.
			until = new(units.Forever - 1)
		}
		return site.watching(ctx, func(ctx context.Context) error { return site.xp.Replay(ctx, *until, show) })
	})
}

// Checked is what Check learned of a scenario.
type Checked struct {
	Players    int
	Deliveries int64 // exact for a file, expected for generated traffic
	Estimate   Estimate
	// Own has what each design of the user's own shows on its real store.
	Own []customsim.Findings
}

// Check does what Run does before it starts, but for greeting a grind serve: it reads any event file, and sees that the
// run fits in memory and on the disk.
// It tries a design of the user's own on its real store, and says what the traffic will do to it.
func Check(ctx context.Context, s *scenarios.Scenario, options Options) (checked Checked, err error) {
	err = onSite(ctx, s, options, func(site *site) (err error) {
		checked.Players = site.workload.Players()
		checked.Deliveries = site.source.Size()
		if checked.Estimate, err = site.estimate(ctx, s, options.now); err != nil || site.own == nil {
			return err
		}
		if err := site.createStores(ctx, options.Progress.Note); err != nil {
			return err
		}
		site.attachStores()
		return site.watching(ctx, func(ctx context.Context) (err error) {
			if err = site.own.Simulate(ctx, func(int64) {}); err == nil {
				checked.Own, err = site.own.Check(ctx)
			}
			return err
		})
	})
	return checked, err
}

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
	return plan, onSite(ctx, s, options, func(site *site) error {
		return k6.Write(dir, plan, pace, site.source.Size(), func(delivery func([]api.Request) error) error {
			var requests []api.Request
			recorder := api.NewRecorder(options.Prefix, func(r api.Request) error {
				requests = append(requests, r)
				return nil
			})
			reads := 0
			site.workload.Attach(workload.Backend{Service: recorder, Stored: []int{0}})
			target := site.workload.Target(0)
			return site.source.Stream(ctx, nil, func(d traffic.Addressed, _ string) error {
				requests = requests[:0]
				if err := target.Deliver(ctx, &d); err != nil {
					return err
				}
				for range m.ReadsPerWrite {
					if err := target.Read(ctx, &d, reads); err != nil {
						return err
					}
					reads++
				}
				return delivery(requests)
			})
		})
	})
}

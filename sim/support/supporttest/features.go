package supporttest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"grind/input"
	"grind/reports/plan"
	"grind/reports/result"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/sim"
	"grind/sim/support"
	"grind/sim/workers/teamtest"
	"grind/units"
)

// uses has a function for each feature, which uses it as a command would and checks the outcome.
// It returns any refusal.
func (c *cells) uses() map[config.Feature]func(*testing.T) error {
	return map[config.Feature]func(*testing.T) error{
		config.Running:          c.runPlainly,
		config.Timing:           c.time,
		config.Saturating:       c.saturate,
		config.Planning:         c.plan,
		config.ConnectionFaults: c.inject(config.Delay, config.Reset, config.LoseReplies),
		config.JobFaults:        c.inject(config.CrashJob, config.DoubleJob, config.Skew),
		config.NodeFaults:       c.inject(config.Pause),
		config.Elections:        c.inject(config.Election),
		config.Partitions:       c.inject(config.Partition),
		config.Keeping:          c.keepAndReuse,
		config.Workers:          c.divide,
		config.EventFiles:       c.playFile,
		config.Replay:           c.replay,
		config.ExportK6:         c.export,
		config.Audit:            c.audit,
	}
}

func (c *cells) runPlainly(t *testing.T) (err error) {
	if c.plain == nil {
		c.plain, err = c.run(t, func(s *scenarios.Scenario, _ *sim.Options) {
			s.Measure.Ages = []units.Count{1} // a plan needs two
		})
	}
	return err
}

func (c *cells) time(t *testing.T) error {
	if err := c.runPlainly(t); err != nil {
		return err
	}
	v := &c.plain.Variants[0]
	if v.Read.Latency == nil { // nothing asks for timing, so it is left out and not refused
		return input.Errorf("%s", support.Refusal(config.Timing, c.domain, c.address))
	}
	if v.Read.Count == 0 || v.Write.Count == 0 || v.HasErrors() || v.AllAnswers().AnswersChecked == 0 {
		t.Errorf("reads: %+v\nwrites: %+v", v.Read, v.Write)
	}
	return nil
}

// saturate asks for so little that the search is short, however busy the machine is.
func (c *cells) saturate(t *testing.T) error {
	r, err := c.run(t, func(s *scenarios.Scenario, _ *sim.Options) {
		s.Saturation = &config.Saturation{Goal: config.Goal{Percentile: 50, Under: 15}, Step: 1, MaxRate: 50}
	})
	if err != nil {
		return err
	}
	found := r.Variants[0].Saturation
	if len(found.Trials) == 0 || found.Trials[0].Achieved == 0 || found.Trials[0].Errors > 0 {
		t.Errorf("%+v", found)
	}
	return nil
}

func (c *cells) plan(t *testing.T) error {
	if err := c.runPlainly(t); err != nil {
		return err
	}
	in := plan.Defaults()
	in.Players = units.Count(c.plain.Traffic.Players)
	p, err := plan.New(c.plain, in)
	if err == nil && (len(p.Designs) != 1 || p.Designs[0].Months[0].Servers.Mid < 1) {
		t.Errorf("%+v", p)
	}
	return err
}

// inject plays the traffic in about a second, with one short fault of each kind.
func (c *cells) inject(kinds ...config.FaultKind) func(*testing.T) error {
	return func(t *testing.T) error {
		r, err := c.run(t, func(s *scenarios.Scenario, _ *sim.Options) {
			s.Measure.Rate = 800
			for _, kind := range kinds {
				s.Faults = append(s.Faults, config.Fault{Do: kind, Lasts: 150 * units.Millisecond})
			}
		})
		if err != nil {
			return err
		}
		v := r.Variants[0]
		if len(r.Faults) != len(kinds) || v.Loaded.Entries != r.Traffic.Entries || len(v.UnderFaults.Timeline) == 0 {
			t.Errorf("faults: %+v\nloaded: %+v of %d entries", r.Faults, v.Loaded, r.Traffic.Entries)
		}
		return nil
	}
}

func (c *cells) keepAndReuse(t *testing.T) error {
	runBriefly := func(keep bool, reuse string) (*result.Result, error) {
		return c.run(t, func(s *scenarios.Scenario, options *sim.Options) {
			s.Traffic.Players = 60 // so that some are left for the second run to write to
			s.Measure.Duration = 20 * units.Millisecond
			options.Keep = keep
			options.Reuse = reuse
		})
	}
	kept, err := runBriefly(true, "")
	if err != nil {
		return err
	}
	defer c.RemoveDataset(t, kept.Dataset.Name)
	reused, err := runBriefly(false, kept.Dataset.Name)
	if err != nil {
		return err
	}
	if v := reused.Variants[0]; !reused.Dataset.Reused || v.Read.Count == 0 ||
		v.Storage.Rows != kept.Variants[0].Storage.Rows {
		t.Errorf("kept: %+v\nreused: %+v", kept.Variants[0].Age, v.Age)
	}
	return nil
}

// divide has two workers play the traffic from an event file, which shows both that they divide it and that it
// reaches them.
func (c *cells) divide(t *testing.T) error {
	s, err := c.loadWithFile(t)
	if err != nil {
		return err
	}
	if err := scenarios.Resolve(s); err != nil {
		return err
	}
	r, err := teamtest.Team{Workers: 2, Options: c.Options}.Run(t, s)
	if err != nil {
		return err
	}
	checkRight(t, r)
	return c.checkSameTraffic(t, r)
}

// loadWithFile returns the scenario with its own traffic as an event file.
func (c *cells) loadWithFile(t *testing.T) (*scenarios.Scenario, error) {
	s, err := c.load(t)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := sim.Generate(t.Context(), s, sim.Options{}, &text, "csv"); err != nil {
		return nil, err
	}
	s.Events = filepath.Join(t.TempDir(), "events.csv")
	return s, os.WriteFile(s.Events, text.Bytes(), 0o600)
}

// checkSameTraffic compares a result with that of the plain run.
func (c *cells) checkSameTraffic(t *testing.T, r *result.Result) error {
	if err := c.runPlainly(t); err != nil {
		return err
	}
	want := c.plain.Traffic
	if r.Traffic.Entries != want.Entries || r.Traffic.Deliveries != want.Deliveries ||
		r.Variants[0].Loaded.Entries != want.Entries {
		t.Errorf("got %+v, of which %d were loaded\nwant %+v", r.Traffic, r.Variants[0].Loaded.Entries, want)
	}
	return nil
}

func (c *cells) playFile(t *testing.T) error {
	s, err := c.loadWithFile(t)
	if err != nil {
		return err
	}
	r, err := sim.Run(t.Context(), s, c.Options)
	if err != nil {
		return err
	}
	checkRight(t, r)
	return c.checkSameTraffic(t, r)
}

func (c *cells) replay(t *testing.T) error {
	s, err := c.loadWithFile(t)
	if err != nil {
		return err
	}
	shown, err := sim.Replay(t.Context(), s, c.Options, nil)
	if err == nil && (len(shown.Rows) == 0 || len(shown.Mistakes) > 0) {
		t.Errorf("%d rows, and the mistakes %+v", len(shown.Rows), shown.Mistakes)
	}
	return err
}

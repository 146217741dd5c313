package plan_test

import (
	"math"
	"strings"
	"testing"

	"grind/reports/plan"
	"grind/reports/result"
	"grind/units"
)

// run is of 1,000 players, with round figures: each week adds 100 rows a read and 3,000 bytes a player. At week 10 a
// read takes 400 µs of CPU, and a write 100.
func run(store string) *result.Result {
	v := result.Variant{
		Name: "ledger", Store: store, Database: &result.Database{
			Settings: map[string]string{"consistency": "LOCAL_QUORUM", "replication": "1", "topology": "standalone"},
		},
		Audit: result.Audit{PlayersChecked: 1000},
		Job:   &result.Job{Period: units.Day, Visits: 35_000, RoundTrips: 70_000},
		Saturation: &result.Saturation{
			Rate: 4000, LimitedBy: result.ByTarget, ServerMicros: new(325.0), ServerMicrosPerRead: new(800.0),
			ServerMicrosPerWrite: new(200.0),
			Trials:               []result.Trial{{ServerCores: new(1.3), GeneratorCores: 0.5}},
		},
	}
	for _, weeks := range []float64{1, 10} {
		v.Age = result.Age{
			Weeks: weeks, Storage: &result.Storage{
				DiskBytes: new(int64(3e6 * weeks)), LargestPartitionRows: int64(2000 * weeks),
			},
		}
		v.Read.RowsPerRead = new(100 * weeks)
		v.Read.RoundTripsPerRead = new(1.0)
		v.Read.Service = &result.Latency{P50: 1 + weeks/10}
		v.Write.RoundTripsPerWrite = new(1.0)
		v.Write.BytesPerWrite = new(40.0)
		v.Write.Service = &result.Latency{P50: 0.5}
		v.Ages = append(v.Ages, v.Age)
	}
	return &result.Result{
		Scenario: []byte(`{"traffic": {"per_week": 100}, "measure": {"reads_per_write": 3}}`),
		Hardware: result.Hardware{Cores: 2},
		Traffic:  result.Traffic{Players: 1000, Weeks: 10, Entries: 1e6, Deliveries: 1e6},
		Variants: []result.Variant{v},
	}
}

// 6,048,000 players make 1,000 writes and 3,000 reads a second.
func inputs() plan.Inputs {
	in := plan.Defaults()
	in.Players, in.Headroom = 6_048_000, 0.5
	return in
}

func TestAPlanWorkedByHand(t *testing.T) {
	// At week 31 a read is 3,100 rows: 1,200 µs on Cassandra, and 1,000 on MongoDB. One copy is 562.464 GB.
	// Half of the players have a job visit each day.
	for store, want := range map[string]map[string]float64{
		// Two copies answer a read, and three take a write. A visit is 1,100 µs.
		"cassandra": {
			"cores": 3*7.5 + 0.0385, "disk": 562.464e9 * 6, "servers": 7, "job": 3326.4 / (28 - 7.5),
			"drain": 3240 / (56 - 22.5385), "partition": 62_000, "holds": 4000 * 325 / 925.0,
		},
		// The primary needs 9.3 cores, of the 4 that may be used, so three shards.
		"mongo": {
			"cores": 3*3.1 + 0.0175, "disk": 562.464e9 * 3.6, "servers": 14, "job": 1512 / (12 - 3.1),
			"drain": 1080 / (24 - 9.3175), "holds": 4000 * 325 / 775.0,
		},
	} {
		m, err := plan.At(run(store), inputs(), "ledger", 31)
		if err != nil {
			t.Fatal(err)
		}
		want["rows"], want["cost"] = 3100, 500*want["servers"]
		got := map[string]float64{
			"cores": m.Cores.Mid, "disk": m.Disk.Mid, "servers": m.Servers.Mid, "job": m.Job.Mid, "drain": m.Drain.Mid,
			"rows": m.RowsPerRead, "cost": m.Cost.Mid, "holds": m.Holds.Mid,
		}
		if m.PartitionRows != nil {
			got["partition"] = *m.PartitionRows
		}
		for name := range want {
			if math.Abs(got[name]/want[name]-1) > 1e-6 || len(got) != len(want) {
				t.Errorf("%s: %s is %g, want %g", store, name, got[name], want[name])
			}
		}
		if m.Cores.Low >= m.Cores.Mid || m.Cores.High <= m.Cores.Mid || m.Servers.High <= m.Servers.Low {
			t.Errorf("%s: %+v", store, m)
		}
	}
}

func TestWhatRunsOutFirstAndWhenToShard(t *testing.T) {
	in := inputs()
	in.Players /= 2
	p, err := plan.New(run("mongo"), in)
	if err != nil {
		t.Fatal(err)
	}
	// The primary's peak is 0.67 cores and 0.129 more each week, which passes 4 just within month 6.
	// The disk passes 500 GB in week 46.
	d := p.Designs[0]
	if d.Limits[0].Resource != plan.CPU || *d.Sharded.Likely != 6 || *d.Limits[1].When.Likely != 11 ||
		*d.Sharded.Earliest >= 6 || *d.Sharded.Latest <= 6 ||
		d.Months[4].Servers.Mid != 3 || d.Months[5].Servers.Mid != 11 || d.Total.Mid != 500*(5*3+7*11) {
		t.Errorf("%+v", d)
	}
	in.Players = 1000
	p, _ = plan.New(run("cassandra"), in)
	if p.Designs[0].Limits[0].Resource != plan.Partition || *p.Designs[0].Limits[0].When.Likely != 12 ||
		p.Designs[0].Sharded != nil {
		t.Errorf("%+v", p.Designs[0])
	}
}

func TestWhatGrowsAndWhatHasLevelledOff(t *testing.T) {
	cores := func(change func(a *result.Age)) float64 {
		r := run("cassandra")
		v := &r.Variants[0]
		v.Job = nil
		v.Ages = []result.Age{v.Ages[0], v.Ages[0], v.Ages[1]}
		for i, weeks := range []float64{1, 4, 10} {
			v.Ages[i].Weeks, v.Ages[i].Read.RowsPerRead = weeks, new(1.0)
			change(&v.Ages[i])
		}
		v.Age = v.Ages[2]
		young, _ := plan.At(r, inputs(), "ledger", 10)
		old, _ := plan.At(r, inputs(), "ledger", 100)
		return old.Cores.Mid / young.Cores.Mid
	}
	lastFourWeeks := cores(func(a *result.Age) { a.Read.RowsPerRead = new(100 * min(a.Weeks, 4)) })
	oneDocument := cores(func(a *result.Age) { a.Read.BytesPerRead = new(1000 * a.Weeks) })
	readsToWrite := cores(func(a *result.Age) { a.Write.RowsReadPerWrite = new(50 * a.Weeks) })
	if lastFourWeeks != 1 || oneDocument < 3 || readsToWrite < 2 {
		t.Errorf("ten times the age takes %g, %g and %g times the cores", lastFourWeeks, oneDocument, readsToWrite)
	}
}

func TestBusierPlayersMakeAWriteThatReadsDearer(t *testing.T) {
	r := run("cassandra")
	usual := inputs()
	busier := inputs()
	v := &r.Variants[0]
	for i := range v.Ages {
		v.Ages[i].Write.RowsReadPerWrite = new(50 * v.Ages[i].Weeks)
	}
	v.Age, v.Job, v.Saturation = v.Ages[1], nil, nil
	usual.Reads = 1e-9
	busier.Reads = 1e-9
	busier.Entries = 1000
	before, _ := plan.At(r, usual, "ledger", 10)
	after, _ := plan.At(r, busier, "ledger", 10)
	// Ten times the writes, each of 10,000 rows where the run's was of 1,000.
	if got, want := after.Cores.Mid/before.Cores.Mid, 10*10_050/1050.0; math.Abs(got/want-1) > 1e-3 {
		t.Errorf("%g times the cores, want %g", got, want)
	}
}

func TestWhatWasNotMeasuredIsMarkedOrRefused(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(v *result.Variant)
		value float64
	}{
		"CPU a read":  {func(v *result.Variant) { v.Saturation = nil }, 2000},
		"CPU a write": {func(v *result.Variant) { v.Saturation.ServerMicros = nil }, 2000 * 0.5 / 1.625},
		"disk":        {func(v *result.Variant) { v.Ages[0].Storage, v.Ages[1].Storage = nil, nil }, 40_000},
	} {
		r, found := run("cassandra"), false
		c.spoil(&r.Variants[0])
		p, _ := plan.New(r, inputs())
		for _, f := range p.Designs[0].Figures {
			found = found || f.Name == name && f.Basis == result.Assumed && math.Abs(f.Value/c.value-1) < 1e-6
		}
		if !found {
			t.Errorf("%s: %+v", name, p.Designs[0].Figures)
		}
	}
	for store, want := range map[string]string{
		"embedded": "say nothing of a cluster", "memory": "--store cassandra",
		"http://127.0.0.1:1": "a service says nothing",
	} {
		if _, err := plan.New(run(store), inputs()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", store, err)
		}
	}
}

package sim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/disk"

	"grind/input"
	"grind/scenarios"
	"grind/service/store/embedded"
)

const (
	// diskMargin covers compaction and the luck of the sample; logBytes covers each variant's write-ahead logs.
	diskMargin = 1.15
	logBytes   = 10 << 20
	// passesOverTraffic is about how many bulk loads' worth of work a whole run is, with simulation and audit.
	passesOverTraffic = 2.5
)

// Estimate is what a run on the embedded store is projected to need, from really writing a sample of its players.
type Estimate struct {
	DiskBytes int64
	Time      time.Duration
}

func (e Estimate) String() string {
	return fmt.Sprintf("Projected from a sample: up to %s of scratch disk, and roughly %s.",
		humanize.Bytes(uint64(e.DiskBytes)), e.Time.Round(time.Second))
}

// estimate refuses a run that will not fit on the disk.
func (s *site) estimate(ctx context.Context, scenario *scenarios.Scenario, now func() time.Time) (Estimate, error) {
	keepsLedger := s.workload.KeepsLedger()
	if len(keepsLedger) == 0 {
		return Estimate{}, nil
	}
	logs := int64(len(keepsLedger)) * logBytes
	if err := requireSpace(s.dir, "even the smallest run", 2*logs); err != nil {
		return Estimate{}, err
	}
	dir := filepath.Join(s.dir, "sample")
	group, err := embedded.CreateGroup(dir, keepsLedger)
	if err != nil {
		return Estimate{}, err
	}
	began := now()
	scale, err := s.workload.LoadSample(ctx, group)
	oneLoad := float64(now().Sub(began)) * scale / float64(runtime.GOMAXPROCS(0))
	if err := errors.Join(err, group.Close(), os.RemoveAll(dir)); err != nil {
		return Estimate{}, err
	}

	timed := scenario.Measure.Duration.Std() * time.Duration(len(keepsLedger)*len(s.workload.Ages()))
	need := Estimate{
		DiskBytes: int64(float64(group.BulkBytes())*scale*diskMargin) + logs,
		Time:      timed + time.Duration(oneLoad*passesOverTraffic),
	}
	if err := requireSpace(s.dir, "this run", need.DiskBytes); err != nil {
		return need, fmt.Errorf("%w, play fewer players or weeks, or use --store memory", err)
	}
	return need, nil
}

func requireSpace(dir, what string, bytes int64) error {
	usage, err := disk.Usage(dir)
	if err != nil {
		return fmt.Errorf("checking the free space in %s: %w", dir, err)
	}
	if uint64(bytes) > usage.Free {
		return input.Errorf("%s needs about %s of disk, but %s has %s free: choose another place with --scratch",
			what, humanize.Bytes(uint64(bytes)), filepath.Dir(dir), humanize.Bytes(usage.Free))
	}
	return nil
}

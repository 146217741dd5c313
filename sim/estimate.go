package sim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/disk"

	"grind/docker"
	"grind/input"
	"grind/scenarios"
	"grind/service/store/embedded"
	"grind/sim/fault"
	"grind/sim/workload"
)

const (
	// diskMargin covers compaction and the luck of the sample; logBytes covers each variant's write-ahead logs.
	diskMargin = 1.15
	logBytes   = 10 << 20
	// passesOverTraffic is about how many bulk loads' worth of work a whole run is, with simulation and audit.
	passesOverTraffic = 2.5

	// What a container costs whatever it holds: its log of commits, starting and warming up, and a flush for each week.
	nodeBytes           = 500 << 20
	nodeTime, flushTime = 30 * time.Second, 2 * time.Second
)

// Estimate is what a run is projected to need on this machine.
type Estimate struct {
	DiskBytes int64
	Time      time.Duration
}

func (e Estimate) String() string {
	if e.DiskBytes == 0 {
		return fmt.Sprintf("Projected: roughly %s.", e.Time.Round(time.Second))
	}
	return fmt.Sprintf("Projected: up to %s of disk, and roughly %s.", humanize.Bytes(uint64(e.DiskBytes)),
		e.Time.Round(time.Second))
}

// estimate refuses a run that will not fit in memory or on the disk.
// For one with faults it writes the script, which says how long that lasts.
func (e *runEnv) estimate(ctx context.Context) (need Estimate, err error) {
	usable := usableMemory(memlimit.FromCgroup)
	if err := requireMemory(e.memoryNeeded(0), usable); err != nil { // before a sample can be killed for it
		return need, err
	}
	if estimator, has := e.workload.(workload.Estimator); has && estimator.Need(0).ScratchBytes > 0 {
		if err := requireSpace(e.scratch, "this run", estimator.Need(0).ScratchBytes); err != nil {
			return need, err
		}
	}
	if need, err = e.estimateServers(ctx); err != nil {
		return need, err
	}
	if m := e.scenario.Measure; len(e.scenario.Faults) > 0 {
		if e.script, err = fault.NewScript(ctx, e.source, int(m.ReadsPerWrite), float64(m.Rate)); err != nil {
			return need, err
		}
		need.Time += e.script.Lasts()
	}
	for _, b := range e.backends {
		if e.script == nil {
			need.Time += e.scenario.Measure.Duration.Std() * time.Duration(len(b.variants)*len(e.workload.Ages()))
		}
		if search := e.scenario.Saturation; search != nil {
			need.Time += trialLength(*search) * time.Duration(len(b.variants)*usualTrials)
		}
		if !b.address.IsServer() {
			embedded, err := e.estimateEmbedded(ctx, b)
			if err != nil {
				return need, err
			}
			if err := requireMemory(e.memoryNeeded(embedded.DiskBytes), usable); err != nil {
				return need, err
			}
			need.DiskBytes += embedded.DiskBytes
			need.Time += embedded.Time
		}
	}
	return need, nil
}

// estimateServers goes by the rule that sizes a run. It knows nothing of a running cluster's disks.
func (e *runEnv) estimateServers(ctx context.Context) (need Estimate, _ error) {
	entries := e.source.Size()
	weeks := slices.Max(e.workload.Ages())
	for _, v := range e.scenario.Variants {
		spent, bytes := scenarios.EntryCost(e.scenario, v)
		need.Time += spent * time.Duration(entries)
		if v.Store.IsContainer() {
			need.DiskBytes += bytes * entries
		}
	}
	nodes := 0
	for _, server := range e.servers() {
		nodes += server.spec.Nodes
	}
	if nodes == 0 {
		return need, nil
	}
	need.DiskBytes += int64(nodes) * nodeBytes
	need.Time += time.Duration(nodes) * (nodeTime + time.Duration(weeks*float64(flushTime)))
	root, err := docker.Root(ctx)
	if err != nil {
		return need, err
	}
	// Where Docker is in a machine of its own, or its folder is closed to this user, there is no telling.
	if usage, _ := disk.Usage(root); usage != nil && uint64(need.DiskBytes) > usage.Free {
		return need, input.Errorf("this run needs about %s of disk, but Docker's folder %s has %s free: "+
			"play fewer players, weeks or variants",
			humanize.Bytes(uint64(need.DiskBytes)), root, humanize.Bytes(usage.Free))
	}
	return need, nil
}

func (e *runEnv) estimateEmbedded(ctx context.Context, b *backend) (need Estimate, err error) {
	logs := int64(len(b.variants)) * logBytes
	if err := requireSpace(e.dir, "even the smallest run", 2*logs); err != nil {
		return need, err
	}
	if estimator, has := e.workload.(workload.Estimator); has {
		rough := estimator.Need(len(b.variants))
		need = Estimate{DiskBytes: rough.DiskBytes + rough.ScratchBytes, Time: rough.Time}
	} else if sampler, has := e.workload.(workload.Sampler); has {
		if need, err = e.sampleEmbedded(ctx, sampler, b); err != nil {
			return need, err
		}
	}
	need.DiskBytes += logs
	if err := requireSpace(e.dir, "this run", need.DiskBytes); err != nil {
		return need, fmt.Errorf("%w, play fewer players or weeks, or use --store memory", err)
	}
	if usage, err := disk.Usage(e.dir); err == nil && usage.Fstype == "tmpfs" {
		e.notes = append(e.notes,
			"the scratch folder is in memory (tmpfs), so no read touched a disk; choose another with --scratch.")
	}
	return need, nil
}

// sampleEmbedded really writes a sample of the players.
func (e *runEnv) sampleEmbedded(
	ctx context.Context, sampler workload.Sampler, b *backend,
) (Estimate, error) {
	dir := filepath.Join(e.dir, "sample")
	group, err := embedded.CreateGroup(dir, b.variants)
	if err != nil {
		return Estimate{}, err
	}
	began := e.now()
	scale, err := sampler.LoadSample(ctx, workload.Backend{Database: group, Stored: b.stored})
	oneLoad := float64(e.now().Sub(began)) * scale / float64(runtime.GOMAXPROCS(0))
	need := Estimate{
		DiskBytes: int64(float64(group.BulkBytes()) * scale * diskMargin),
		Time:      time.Duration(oneLoad * passesOverTraffic),
	}
	return need, errors.Join(err, group.Close(), os.RemoveAll(dir))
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

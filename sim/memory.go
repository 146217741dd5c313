package sim

import (
	"github.com/dustin/go-humanize"

	"grind/input"
	"grind/service/store/embedded"
	"grind/sim/workload"
)

const (
	// processBytes is what the smallest run takes.
	processBytes = 64 << 20
	// Each worker holds one player's history, and the busiest players have five times the average.
	historyBytesPerDelivery, busiestPlayerTimes = 300, 5
)

// memoryNeeded is a rule of thumb. embeddedDiskBytes is what the embedded store will hold, of which it caches a part.
func (e *runEnv) memoryNeeded(embeddedDiskBytes int64) int64 {
	var caches int64
	for _, b := range e.backends {
		if !b.address.IsServer() {
			caches += embedded.CacheBytes(b.variants)
		}
	}
	need := processBytes + min(caches, embeddedDiskBytes)
	if ruled, has := e.workload.(workload.Estimator); has {
		rough := ruled.Need(0)
		return max(need+rough.MemoryBytes, processBytes+rough.SimulatingBytes)
	}
	deliveries := e.source.Size()
	heldAtOnce := busiestPlayerTimes * int64(workload.Workers()) * deliveries / int64(max(e.workload.Players(), 1))
	return need + historyBytesPerDelivery*min(heldAtOnce, deliveries)
}

// requireMemory refuses a run that needs more than this process may use.
func requireMemory(bytes int64, usable memoryLimit) error {
	if usable.bytes == 0 || bytes <= usable.bytes {
		return nil
	}
	needed := humanize.Bytes(uint64(bytes))
	limit := humanize.Bytes(uint64(usable.bytes))
	if usable.isContainers {
		return input.Errorf("this run needs about %s of memory, and its container is limited to %s: "+
			"raise the limit, or play fewer players, weeks or variants", needed, limit)
	}
	return input.Errorf("this run needs about %s of memory, and the machine has %s: play fewer players or weeks",
		needed, limit)
}

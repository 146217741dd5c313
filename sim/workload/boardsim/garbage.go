package boardsim

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// limitsGarbage reports whether the run is large enough to fill the embedded store's caches, and so for garbage to
// take hundreds of megabytes.
func (w *Workload) limitsGarbage() bool { return w.source.Size() > 200_000 }

// garbageAllowed is how far the heap of a large run may grow past what is live.
func garbageAllowed(liveBytes int64) int64 { return max(96<<20, liveBytes/8) }

// garbageLimit adjusts the garbage collector after each of its cycles. Left alone, it lets the heap grow to twice what
// is live. Here that is mostly rows and cached blocks, which hold few pointers, so more cycles cost little.
type garbageLimit struct {
	mu          sync.Mutex
	userPercent int
	lifted      bool
}

// limitGarbage holds for the whole process, until lift is called. It leaves a lower GOGC as it is, and GOGC=off too.
func limitGarbage() (lift func()) {
	limit := &garbageLimit{userPercent: debug.SetGCPercent(100)}
	limit.adjust()
	return limit.lift
}

func (l *garbageLimit) adjust() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lifted {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), 1)
	debug.SetGCPercent(int(min(100*garbageAllowed(live)/live, int64(l.userPercent))))
	// Nothing refers to this object, so the next cycle frees it.
	runtime.AddCleanup(new(*int), (*garbageLimit).adjust, l)
}

func (l *garbageLimit) lift() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lifted = true
	debug.SetGCPercent(l.userPercent)
}

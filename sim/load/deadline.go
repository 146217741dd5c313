package load

import (
	"context"
	"sync"
	"time"
)

// deadline is context.WithDeadline, put off until somebody wants to wait on it. A store that only asks for the time, as
// HTTP does, is spared a timer.
type deadline struct {
	context.Context
	at time.Time

	mu     sync.Mutex
	timed  context.Context
	cancel context.CancelFunc
}

func (d *deadline) Deadline() (time.Time, bool) {
	if outer, has := d.Context.Deadline(); has && outer.Before(d.at) {
		return outer, true
	}
	return d.at, true
}

func (d *deadline) Done() <-chan struct{} { return d.inner(true).Done() }

func (d *deadline) Err() error { return d.inner(time.Until(d.at) <= 0).Err() }

func (d *deadline) Value(key any) any { return d.inner(false).Value(key) }

func (d *deadline) inner(timed bool) context.Context {
	d.mu.Lock()
	defer d.mu.Unlock()
	if timed && d.timed == nil {
		d.timed, d.cancel = context.WithDeadline(d.Context, d.at)
	} else if d.timed == nil {
		return d.Context
	}
	return d.timed
}

func (d *deadline) release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.cancel != nil {
		d.cancel()
	}
}

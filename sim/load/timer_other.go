//go:build !linux

package load

import "time"

// wakeEarly covers how late Go's own timers fire.
const wakeEarly = 2 * time.Millisecond

type timer struct{}

func newTimer() (*timer, error) { return &timer{}, nil }

func (*timer) sleep(d time.Duration) { time.Sleep(d) }

func (*timer) close() error { return nil }

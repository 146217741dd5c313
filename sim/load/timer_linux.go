package load

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// wakeEarly covers the time that the kernel takes to wake an idle core.
const wakeEarly = 100 * time.Microsecond

// timer is a timerfd read through Go's poller, which wakes on time and holds no thread meanwhile.
type timer struct {
	fd   int // kept apart, because File.Fd may make the file blocking
	file *os.File
}

func newTimer() (*timer, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating the pacer's timer: %w", err)
	}
	return &timer{fd: fd, file: os.NewFile(uintptr(fd), "timerfd")}, nil
}

// sleep may return early; its caller checks the time.
func (t *timer) sleep(d time.Duration) {
	if unix.TimerfdSettime(t.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil) == nil {
		var expirations [8]byte
		_, _ = t.file.Read(expirations[:])
	}
}

func (t *timer) close() error { return t.file.Close() }

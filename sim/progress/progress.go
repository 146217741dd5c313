// Package progress tells a person how far a run has got: bars with the time left on a terminal, plain lines
// anywhere else.
package progress

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// Reporter shows one step at a time. The zero value shows nothing.
type Reporter struct {
	Out      io.Writer
	Terminal bool
	// OnlyNotes hides the steps, for commands that are over in a moment.
	OnlyNotes bool
	// Live, if it is set, adds the current rate, p99 and errors to a step that is timed.
	Live *Live
}

// Note prints a line between steps.
func (r Reporter) Note(text string) {
	if r.Out != nil {
		_, _ = fmt.Fprintln(r.Out, text) // progress that cannot be shown is no reason to stop
	}
}

// Advance counts work done. It is cheap, and safe for concurrent use.
type Advance func(n int64)

// ShareOf turns the counting of some total into that of so many steps.
func ShareOf(total int64, steps int, advance Advance) Advance {
	var done atomic.Int64
	scaled := func(n int64) int64 { return int64(float64(n) / float64(max(total, 1)) * float64(steps)) }
	return func(n int64) {
		now := done.Add(n)
		advance(scaled(now) - scaled(now-n))
	}
}

// Steps runs each numbered part of some work, in a way that shows it.
type Steps func(part int, work func(Advance) error) error

// Unshown is the Steps that show nothing.
func Unshown(_ int, work func(Advance) error) error { return work(func(int64) {}) }

// Step shows work while it runs, as a share of total.
func (r Reporter) Step(label string, total int64, work func(Advance) error) error {
	if r.Out == nil && r.Live == nil || r.OnlyNotes {
		return Unshown(0, work)
	}
	var done atomic.Int64
	total = max(total, 1)
	show := r.lines(label, total)
	if r.Terminal {
		show = r.bar(label, total)
	}
	show = r.Live.showing(label, total, show)

	finished := make(chan error)
	go func() { finished <- work(func(n int64) { done.Add(n) }) }()
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			show(min(done.Load(), total-1), running)
		case err := <-finished:
			if err != nil {
				show(min(done.Load(), total), stopped)
			} else {
				show(total, completed)
			}
			return err
		}
	}
}

type state int

const (
	running state = iota
	completed
	stopped
)

type display func(done int64, s state)

func (r Reporter) lines(label string, total int64) display {
	const every = 10 * time.Second
	began, next := time.Now(), every
	return func(done int64, s state) {
		spent := time.Since(began)
		switch {
		case s == completed:
			r.Note(fmt.Sprintf("%s: done in %s", label, spent.Round(100*time.Millisecond)))
		case s == stopped:
			r.Note(fmt.Sprintf("%s: stopped at %d%%", label, 100*done/total))
		case done > 0 && spent >= next:
			next = spent.Truncate(every) + every
			left := time.Duration(float64(spent) * float64(total-done) / float64(done))
			r.Note(fmt.Sprintf("%s: %d%%, about %s left%s", label, 100*done/total, left.Round(time.Second),
				r.Live.latest()))
		}
	}
}

func (r Reporter) bar(label string, total int64) display {
	bars := mpb.New(mpb.WithOutput(r.Out), mpb.WithWidth(28))
	bar := bars.AddBar(total,
		mpb.PrependDecorators(decor.Name(label, decor.WC{W: 28, C: decor.DindentRight})),
		mpb.AppendDecorators(
			decor.Percentage(decor.WC{W: 5}),
			decor.Name("  "),
			decor.OnComplete(decor.AverageETA(decor.ET_STYLE_GO), ""),
			decor.OnComplete(decor.Name(" left"), "done"),
			decor.Any(func(decor.Statistics) string { return r.Live.latest() }),
		))
	return func(done int64, s state) {
		switch s {
		case running:
			bar.SetCurrent(done)
			return
		case completed:
			bar.SetCurrent(total)
		case stopped:
			bar.Abort(false)
		}
		bars.Wait()
	}
}

// Package redelivery sends again what failed for a passing reason, as a game's message queue would, and counts each
// time.
// Nothing is sent again unless the context has a Log, which a timed operation's never does.
package redelivery

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	firstWait, longestWait = 20 * time.Millisecond, 2 * time.Second
	// A failure that lasts for patience ends the attempts.
	// A target that is asking its clients to slow down gets longer.
	patience, throttledPatience = 30 * time.Second, 5 * time.Minute
)

// Transient is a failure that may pass, such as a 503 or a dropped connection.
type Transient struct {
	Err error
	// Throttled is set if the target asked for a lower rate, and RetryAfter if it said how long to wait.
	Throttled  bool
	RetryAfter time.Duration
}

func (t *Transient) Error() string { return t.Err.Error() }
func (t *Transient) Unwrap() error { return t.Err }

// Retries is how often something was sent again, and the first reason.
type Retries struct {
	Count      int64
	FirstError string
}

// Log counts the retries of each target. The zero value is ready for concurrent use.
type Log struct {
	mu       sync.Mutex
	byTarget map[string]Retries
}

// Note counts one.
func (l *Log) Note(target string, reason error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	retries := l.byTarget[target]
	if retries.Count == 0 {
		retries.FirstError = reason.Error()
	}
	retries.Count++
	if l.byTarget == nil {
		l.byTarget = map[string]Retries{}
	}
	l.byTarget[target] = retries
}

// Of returns a target's.
func (l *Log) Of(target string) Retries {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byTarget[target]
}

type (
	logKey    struct{}
	repeatKey struct{}
)

// WithLog allows Do to retry.
func WithLog(ctx context.Context, log *Log) context.Context {
	return context.WithValue(ctx, logKey{}, log)
}

// AsRepeat marks a write that its target may have been sent before.
func AsRepeat(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatKey{}, true)
}

// IsRepeat reports whether it is so marked.
func IsRepeat(ctx context.Context) bool { return ctx.Value(repeatKey{}) != nil }

// Do makes an attempt and, if the context has a Log, more for as long as they fail for a passing reason.
func Do(ctx context.Context, target string, attempt func(context.Context) error) error {
	err := attempt(ctx)
	if err == nil {
		return nil
	}
	log, allowed := ctx.Value(logKey{}).(*Log)
	if !allowed {
		return err
	}
	return Again(ctx, err, func(ctx context.Context, reason error) error {
		log.Note(target, reason)
		return attempt(ctx)
	})
}

// Again follows a failure with more attempts, ever further apart, until one succeeds or the failure proves lasting.
// Each attempt is given the error of the one before.
func Again(ctx context.Context, err error, attempt func(ctx context.Context, reason error) error) error {
	began, repeat := time.Now(), AsRepeat(ctx)
	for backOff := firstWait; ; backOff = min(2*backOff, longestWait) {
		failure, mayPass := errors.AsType[*Transient](err)
		if !mayPass || ctx.Err() != nil {
			return err
		}
		wait := max(backOff, failure.RetryAfter)
		limit := patience
		if failure.Throttled {
			limit = throttledPatience
		}
		if failure.RetryAfter > limit {
			return fmt.Errorf("asked to wait for %s, which is longer than grind does: %w", failure.RetryAfter, err)
		}
		if time.Since(began) >= limit {
			return fmt.Errorf("still failing after %s of retries: %w", limit, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		err = attempt(repeat, err)
	}
}

package redelivery_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"grind/service/redelivery"
)

func TestOnlyAPassingFailureIsRetriedAndEveryRetryIsCounted(t *testing.T) {
	busy := errors.New("busy")
	for name, c := range map[string]struct {
		failure           error
		failures          int
		untimed           bool
		retries           int64
		atLeast, lessThan time.Duration
		says              string
	}{
		"one blip":  {&redelivery.Transient{Err: busy}, 1, true, 1, time.Millisecond, time.Second, ""},
		"a restart": {&redelivery.Transient{Err: busy}, 15, true, 15, 15 * time.Second, 30 * time.Second, ""},
		"retry after": {
			&redelivery.Transient{Err: busy, Throttled: true, RetryAfter: 40 * time.Second}, 2, true, 2,
			80 * time.Second, 81 * time.Second, "",
		},
		"a day's wait": {
			&redelivery.Transient{Err: busy, Throttled: true, RetryAfter: 24 * time.Hour}, 1, true, 0, 0, time.Second,
			"asked to wait for 24h",
		},
		"lasting failure": {
			&redelivery.Transient{Err: busy}, 999, true, 21, 30 * time.Second, 33 * time.Second,
			"still failing after 30s",
		},
		"a refusal":   {busy, 1, true, 0, 0, 1, "busy"},
		"while timed": {&redelivery.Transient{Err: busy}, 1, false, 0, 0, 1, "busy"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var log redelivery.Log
			ctx, began, attempts := t.Context(), time.Now(), 0
			if c.untimed {
				ctx = redelivery.WithLog(ctx, &log)
			}
			err := redelivery.Do(ctx, "wallet", func(ctx context.Context) error {
				if redelivery.IsRepeat(ctx) != (attempts > 0) {
					t.Errorf("%s: attempt %d is wrongly marked", name, attempts)
				}
				attempts++
				if attempts <= c.failures {
					return c.failure
				}
				return nil
			})
			if (err == nil) != (c.says == "") ||
				err != nil && (!strings.Contains(err.Error(), c.says) || !errors.Is(err, busy)) {
				t.Errorf("%s: %v", name, err)
			}
			if got, took := log.Of("wallet").Count, time.Since(began); got != c.retries || int64(attempts) != got+1 ||
				took < c.atLeast || took >= c.lessThan {
				t.Errorf("%s: %d attempts in %s, of which %d were counted as retries", name, attempts, took, got)
			}
		})
	}
}

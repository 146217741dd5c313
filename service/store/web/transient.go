package web

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"grind/service/redelivery"
)

var errNoAnswer = errors.New("the service closed the connection without an answer")

// markBroken marks the failure of a connection as one that may pass.
// A bad certificate, or an answer that is not HTTP, will not.
func markBroken(err error) error {
	var network *net.OpError
	var cutShort fasthttp.ErrBrokenChunk
	isNetwork := errors.As(err, &network) && network.Op != "remote error" // which is a TLS alert
	if isNetwork || IsTimeout(err) || errors.Is(err, errNoAnswer) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.As(err, &cutShort) {
		return &redelivery.Transient{Err: err}
	}
	return err
}

func invitesRetry(status int) bool {
	return status >= http.StatusInternalServerError && status != http.StatusNotImplemented ||
		status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

// markBusy does the same for an error that came with a status which invites another attempt.
func markBusy(err error, response *fasthttp.Response) error {
	status := response.StatusCode()
	if err == nil || !invitesRetry(status) {
		return err
	}
	wait := retryAfter(string(response.Header.Peek("Retry-After")))
	return &redelivery.Transient{
		Err: err, Throttled: status == http.StatusTooManyRequests || wait > 0, RetryAfter: wait,
	}
}

// retryAfter reads that header, which is a number of seconds or a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

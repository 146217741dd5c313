package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is how soon a second interrupt is taken for a copy of the first. Programs such as timeout signal both a
// process and its group.
const echoWindow = 300 * time.Millisecond

// untilStopped returns a context that the first signal to stop cancels.
// A second Ctrl-C ends the process, clean-up or not.
func untilStopped() context.Context {
	signal.Ignore(syscall.SIGPIPE) // or `grind generate | head` would leave scratch data
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, a run outlives its terminal
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		first := time.Now()
		for next := range signals {
			if next == os.Interrupt && time.Since(first) > echoWindow {
				fmt.Fprintln(os.Stderr,
					"grind: interrupted again, so the clean-up was not finished: scratch folders, containers, "+
						"Kubernetes objects and keyspaces or databases whose names begin with grind may be left")
				os.Exit(exitInterrupted)
			}
		}
	}()
	return ctx
}

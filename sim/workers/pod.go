package workers

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"grind/docker/kube"
	"grind/input"
	"grind/sim"
	"grind/sim/workers/assignment"
)

// Work is what each pod of the Job does, in the folder that holds its Secret.
func Work(ctx context.Context, job string, options sim.Options) error {
	assigned, err := assignment.Read(".")
	if err != nil {
		return err
	}
	pod, err := kube.Join(ctx, job, assigned.Workers)
	if err != nil {
		return err
	}
	if pod.Index() == 0 {
		options.Progress.Out = io.MultiWriter(cmp.Or(options.Progress.Out, io.Discard), pod)
	}
	s, err := assigned.Unpack()
	if err == nil {
		err = startTogether(ctx, pod, 2*assigned.StartTimeout) // should whoever launched the Job be gone too
	}
	if err != nil {
		if ctx.Err() == nil {
			pod.Fail(err)
		}
		return err
	}
	found, err := sim.Run(ctx, s, options.AsWorker(assigned.Worker(pod, pod.Index())))
	if found == nil || found.Partial {
		return err
	}
	if err != nil { // only the clean-up has failed, which is no reason to lose the result
		options.Progress.Note(err.Error())
	}
	_, err = pod.Barrier(ctx, "result", nil, func([][]byte) ([]byte, error) { return json.Marshal(found) })
	return err
}

// startTogether waits for the other workers. It refuses a team of different builds, which happens because a node does
// not pull a tag that it already has.
func startTogether(ctx context.Context, team sim.Team, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return err
	}
	build := fmt.Appendf(nil, "%016x", xxh3.Hash(program))
	_, err = team.Barrier(ctx, "start", build, func(builds [][]byte) ([]byte, error) {
		if len(slices.CompactFunc(builds, bytes.Equal)) > 1 {
			return nil, input.Errorf("the workers have different builds of grind: push the image under a new tag")
		}
		return build, nil
	})
	return err
}

// Package workers plays a run on Kubernetes, with the players and the rate divided among the pods of one Job.
package workers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"grind/docker/kube"
	"grind/input"
	"grind/reports/result"
	"grind/reports/threshold"
	"grind/scenarios"
	"grind/scenarios/config"
	"grind/service/store"
	"grind/sim"
	"grind/sim/support"
	"grind/sim/workers/assignment"
)

// mostWorkers keeps a meeting, at which the leader hears from each in turn, to about a second.
const mostWorkers = 256

func checkWorkers(s *scenarios.Scenario, options sim.Options, pods kube.Pods) error {
	tooFewPlayers := s.Events == "" && int64(pods.Workers) > int64(s.Traffic.Players)
	if pods.Workers < 1 || pods.Workers > mostWorkers || tooFewPlayers {
		return input.Errorf("--workers must be from 1 to %d, and no more than the players", mostWorkers)
	}
	if err := support.Require(s, append(options.Features(), config.Workers)...); err != nil {
		return err
	}
	if pods.EventFolder != "" && !path.IsAbs(pods.EventFolder) {
		return input.Errorf("--worker-events must be an absolute path in the pods, such as /events")
	}
	if pods.Volume != "" && pods.EventFolder == "" {
		return input.Errorf("--worker-volume needs --worker-events, the folder at which to mount it")
	}
	if pods.Image == "" {
		return input.Errorf("--workers needs --worker-image: build one with docker/Dockerfile, " +
			"and push it where the cluster can pull it")
	}
	return nil
}

func jobFor(s *scenarios.Scenario, options sim.Options, pods kube.Pods) (job kube.Job, dataset string, err error) {
	if err = scenarios.Resolve(s); err == nil {
		err = checkWorkers(s, options, pods)
	}
	if err != nil {
		return job, "", err
	}
	dataset = store.NewName(time.Now())
	job = kube.Job{Pods: pods, Name: strings.ReplaceAll(dataset, "_", "-")}
	job.Files, err = assignment.Pack(s, assignment.Terms{
		Dataset: dataset, Workers: pods.Workers, StartTimeout: pods.StartTimeout, EventFolder: pods.EventFolder,
	})
	return job, dataset, err
}

// Print writes the manifests that Run would apply. It needs no cluster.
func Print(out io.Writer, s *scenarios.Scenario, options sim.Options, pods kube.Pods) error {
	job, _, err := jobFor(s, options, pods)
	if err != nil {
		return err
	}
	return job.Print(out)
}

// Run is sim.Run on Kubernetes, with the players and the rate divided among the workers.
// This process never reaches the store.
// If a worker fails or is lost once they have begun, the result is partial and has no figures.
func Run(
	ctx context.Context, s *scenarios.Scenario, options sim.Options, pods kube.Pods,
) (_ *result.Result, err error) {
	job, dataset, err := jobFor(s, options, pods)
	if err != nil {
		return nil, err
	}
	launch, err := job.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		rowsLeft, left := launch.Remove()
		if rowsLeft {
			left = errors.Join(left,
				fmt.Errorf("the workers may not have cleaned up: drop any keyspaces or databases whose names begin "+
					"with %s", dataset))
		}
		if left != nil {
			err = errors.Join(err, fmt.Errorf("%w: %w", sim.ErrLeftBehind, left))
		}
	}()
	options.Progress.Note(fmt.Sprintf("Starting %d workers, as the Job %s.", pods.Workers, job.Name))
	began := time.Now()
	if err := launch.Start(ctx); err != nil {
		return nil, err
	}
	answer, begun, err := launch.Follow(ctx, cmp.Or(options.Progress.Out, io.Discard))
	found := &result.Result{}
	switch {
	case err == nil:
		if err := json.Unmarshal(answer, found); err != nil {
			return nil, fmt.Errorf("reading the workers' result: %w", err)
		}
	case !begun || input.IsBad(err):
		return nil, err
	default:
		found, _ = sim.NewResult(s, began) // the scenario has been encoded before
		found.Partial = true
		found.Seconds = time.Since(began).Seconds()
		found.Workers = &result.Workers{Count: int64(pods.Workers)}
		if ctx.Err() == nil {
			found.Notes = []string{"the run is invalid: " + err.Error()}
		}
	}
	thresholds, parseErr := threshold.ParseAll(s.Thresholds)
	found.Workers.Image, found.Thresholds = pods.Image, threshold.Judge(found, options.Baseline, thresholds)
	return found, cmp.Or(err, parseErr)
}

package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"grind/input"
	"grind/service/store"
)

type (
	// why is how Kubernetes explains a state.
	why struct{ Reason, Message string }

	condition struct {
		Type, Status string
		why
	}

	pod struct {
		Metadata metav1.ObjectMeta
		Status   struct {
			Phase string
			why
			Conditions        []condition
			ContainerStatuses []struct {
				Name  string
				State containerState
			}
		}
	}

	containerState struct {
		Waiting    why
		Terminated struct {
			why
			ExitCode *int
		}
	}

	jobStatus struct {
		Succeeded, Failed int
		Conditions        []condition
	}
)

func (w why) String() string { return strings.Trim(w.Reason+": "+w.Message, ": \n") }

// grind is the state of the pod's own container. A sidecar may keep the pod running long after that has ended.
func (p pod) grind() (state containerState) {
	for _, c := range p.Status.ContainerStatuses {
		if c.Name == "grind" {
			state = c.State
		}
	}
	return state
}

func (p pod) hasSucceeded() bool {
	code := p.grind().Terminated.ExitCode
	return code != nil && *code == 0
}

func (p pod) isUnfinished() bool {
	return p.Status.Phase != "Failed" && p.grind().Terminated.ExitCode == nil
}

func (p pod) hasFailed() bool { return !p.isUnfinished() && !p.hasSucceeded() }

func (p pod) worker() string {
	return "worker " + p.Metadata.Annotations["batch.kubernetes.io/job-completion-index"]
}

// state is the most telling thing that is known of a pod.
func (p pod) state() why {
	known := []why{p.Status.why, p.grind().Terminated.why, p.grind().Waiting}
	for _, c := range p.Status.Conditions {
		if c.Type == "PodScheduled" && c.Status == "False" || c.Type == "DisruptionTarget" {
			known = append(known, c.why)
		}
	}
	return cmp.Or(cmp.Or(known...), why{Reason: p.Status.Phase})
}

func (l *Launch) pods(ctx context.Context) ([]pod, error) {
	list, err := get[struct{ Items []pod }](ctx, l.client, core("pods"), selected("label", l.label()))
	return list.Items, err
}

func (l *Launch) post(ctx context.Context, worker int) (post, error) {
	return get[post](ctx, l.client, core(configMaps), named(postName(l.Name, worker)))
}

func (l *Launch) posts(ctx context.Context) (all []post, err error) {
	all = make([]post, l.Workers)
	for worker := 0; worker < l.Workers && err == nil; worker++ {
		all[worker], err = l.post(ctx, worker)
	}
	return all, err
}

// look goes in this order, so that a post is no older than the news that its worker has ended.
func (l *Launch) look(ctx context.Context) (_ jobStatus, pods []pod, first post, _ error) {
	job, err := get[struct{ Status jobStatus }](ctx, l.client, resource{batch, "jobs"}, named(l.Name))
	if err == nil {
		pods, err = l.pods(ctx)
	}
	if err == nil {
		first, err = l.post(ctx, 0)
	}
	return job.Status, pods, first, err
}

// Follow copies the first worker's progress until the Job is over, and returns the answer of its last meeting.
// begun is set if all the workers had come to their first.
func (l *Launch) Follow(ctx context.Context, progress io.Writer) (answer []byte, begun bool, _ error) {
	for shown, began := 0, time.Now(); ; {
		job, pods, first, err := l.look(ctx)
		if err != nil {
			return nil, begun, fmt.Errorf("following the Job %s: %w", l.Name, err)
		}
		if log := first.Data.Log; first.Data.LogBytes > shown {
			// progress that cannot be shown is no reason to stop
			_, _ = io.WriteString(progress, log[max(len(log)-(first.Data.LogBytes-shown), 0):])
			shown = first.Data.LogBytes
		}
		begun = first.Data.Meeting > 0
		if job.Succeeded == l.Workers ||
			len(pods) == l.Workers && !slices.ContainsFunc(pods, func(p pod) bool { return !p.hasSucceeded() }) {
			answer, err := first.message()
			return answer, begun, err
		}
		err = cmp.Or(l.findFailure(ctx, job, pods), l.findStuck(pods, time.Since(began) > l.StartTimeout))
		if err == nil && !begun && time.Since(began) > l.StartTimeout {
			err = l.explainDelay(ctx, pods)
		}
		if err = cmp.Or(err, store.Pause(ctx, pollEvery)); err != nil {
			return nil, begun, err
		}
	}
}

// findFailure goes by the first worker to have given a reason, or else by what has become of a pod.
func (l *Launch) findFailure(ctx context.Context, job jobStatus, pods []pod) error {
	var lost error
	if i := slices.IndexFunc(pods, pod.hasFailed); i >= 0 {
		lost = fmt.Errorf("%s was lost: %s", pods[i].worker(), pods[i].state())
	} else if i := slices.IndexFunc(pods, func(p pod) bool {
		return p.Metadata.DeletionTimestamp != nil && p.isUnfinished()
	}); i >= 0 {
		lost = fmt.Errorf("%s was lost: its pod was deleted (%s)", pods[i].worker(), pods[i].state())
	} else if job.Failed > 0 || slices.ContainsFunc(job.Conditions, func(c condition) bool {
		return c.Type == "Failed" && c.Status == "True"
	}) {
		lost = errors.New("a worker was lost: its pod is gone")
	} else {
		return nil
	}
	posts, _ := l.posts(ctx) // without which the pod's word will do
	var earliest time.Time
	for worker, p := range posts {
		if p.Data.Failure != "" && (earliest.IsZero() || p.Data.FailedAt.Before(earliest)) {
			earliest = p.Data.FailedAt
			lost = fmt.Errorf("worker %d: %w", worker, p.failure())
		}
	}
	return lost
}

// findStuck looks for what a kubelet would go on trying for ever. A registry that is only busy is given a while.
func (l *Launch) findStuck(pods []pod, outOfTime bool) error {
	const patience = 45 * time.Second
	for _, p := range pods {
		switch state := p.state(); state.Reason {
		case "ErrImagePull", "ImagePullBackOff":
			l.firstFailedPull = cmp.Or(l.firstFailedPull, time.Now())
			if time.Since(l.firstFailedPull) < patience && !outOfTime {
				continue
			}
			fallthrough
		case "InvalidImageName", "ErrImageNeverPull":
			return input.Errorf("the cluster cannot pull %s (%s).\nCheck --worker-image, "+
				"and give --pull-secret for a private registry", l.Image, state)
		}
	}
	return nil
}

func (l *Launch) explainDelay(ctx context.Context, pods []pod) error {
	reason := "they have not reached the API server; a network policy may be in the way"
	if i := slices.IndexFunc(pods, func(p pod) bool { return p.Status.Phase == "Pending" }); i >= 0 {
		reason = fmt.Sprintf("%s is at %s", pods[i].worker(), pods[i].state())
	} else if len(pods) < l.Workers { // a quota or a policy, of which only an event tells
		reason = fmt.Sprintf("the Job has made only %d pods", len(pods))
		events, _ := get[struct{ Items []why }](ctx, l.client, core("events"),
			selected("field", "reason=FailedCreate,involvedObject.name="+l.Name))
		if len(events.Items) > 0 {
			reason += " (" + events.Items[0].Message + ")"
		}
	}
	return fmt.Errorf("the workers were not all running after %s (--start-timeout): %s", l.StartTimeout, reason)
}

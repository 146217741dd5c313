package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"grind/input"
	"grind/service/store"
)

// Worker is one pod of a Job, from the inside.
type Worker struct {
	*client
	job          string
	index, count int
	meetings     int

	mu      sync.Mutex
	log     []byte
	written int
}

// Join claims this pod's number. Kubernetes may start two pods for one, and the second would deliver every message
// again.
func Join(ctx context.Context, job string, workers int) (*Worker, error) {
	index, err := strconv.Atoi(os.Getenv("JOB_COMPLETION_INDEX"))
	if err != nil {
		return nil, input.Errorf("a worker runs only in the Job that grind run --workers makes")
	}
	w := &Worker{job: job, index: index, count: workers}
	if w.client, err = connect(Access{}); err != nil {
		return nil, err
	}
	pod, _ := os.Hostname()
	claim := fmt.Appendf(nil,
		`[{"op": "test", "path": "/data/pod", "value": ""}, {"op": "replace", "path": "/data/pod", "value": %q}]`,
		cmp.Or(pod, "unknown"))
	err = w.patch(ctx, types.JSONPatchType, claim)
	if apierrors.IsInvalid(err) {
		return nil, fmt.Errorf("worker %d has been started before, and would count its players twice", index)
	}
	return w, err
}

// Index is this worker's number, from 0.
func (w *Worker) Index() int { return w.index }

func (w *Worker) patch(ctx context.Context, kind types.PatchType, body []byte) error {
	return persistently(ctx, func() error {
		_, err := send[struct{}](ctx,
			w.request("PATCH", core(configMaps)).Name(postName(w.job, w.index)).SetHeader("Content-Type",
				string(kind)).Body(body))
		return err
	})
}

func (w *Worker) publish(ctx context.Context, change *post) error {
	body, err := json.Marshal(change)
	if err != nil {
		return err
	}
	return w.patch(ctx, types.MergePatchType, body)
}

// Barrier returns to every worker at once, when all have called it.
// The first has lead turn their messages into the answer for all.
func (w *Worker) Barrier(
	ctx context.Context, about string, message []byte, lead func(all [][]byte) ([]byte, error),
) (answer []byte, err error) {
	w.meetings++
	if w.index > 0 {
		if err := w.announce(ctx, about, message); err != nil {
			return nil, err
		}
		return w.hear(ctx, 0, about)
	}
	all := [][]byte{message}
	for other := 1; other < w.count; other++ {
		if message, err = w.hear(ctx, other, about); err != nil {
			return nil, err
		}
		all = append(all, message)
	}
	if answer, err = lead(all); err != nil {
		return nil, err
	}
	return answer, w.announce(ctx, about, answer)
}

func (w *Worker) announce(ctx context.Context, about string, message []byte) error {
	var change post
	change.Data.Meeting = w.meetings
	change.Data.About = about
	if err := change.carry(message); err != nil {
		return err
	}
	return w.publish(ctx, &change)
}

// hear waits for another worker to come to this meeting. If that one is lost, the Job fails and this pod is stopped.
func (w *Worker) hear(ctx context.Context, other int, about string) ([]byte, error) {
	var heard post
	for heard.Data.Meeting < w.meetings {
		// A watch begins with the object as it stands, so nothing is missed when one ends, as each does after a while.
		// It may be an old version, since meetings only count up.
		// Asked for the newest, a server with an old etcd can refuse for ever.
		err := persistently(ctx, func() error {
			limited, cancel := context.WithTimeout(ctx, 2*outage)
			defer cancel()
			request := selected("field", "metadata.name="+postName(w.job, other))(w.request("GET", core(configMaps)))
			events, err := request.Param("watch", "true").Param("resourceVersion", "0").Param("timeoutSeconds",
				fmt.Sprint(outage.Seconds())).Stream(limited)
			if err != nil {
				return err
			}
			defer func() { _ = events.Close() }()
			err = errors.New("a watch ended without showing its ConfigMap") // until it has
			for decoder := json.NewDecoder(events); heard.Data.Meeting < w.meetings; err = nil {
				var event struct {
					Type   string
					Object struct {
						post
						Message string // of an error
					}
				}
				if decoder.Decode(&event) != nil {
					break
				} else if event.Type == "ERROR" && err != nil {
					return errors.New(event.Object.Message)
				}
				heard = event.Object.post
			}
			return err
		})
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("waiting for worker %d: %w", other, err)
		}
	}
	if heard.Data.About != about {
		return nil, fmt.Errorf("worker %d is at %q, and worker %d at %q: each needs enough players for some to have "+
			"accounts", other, heard.Data.About, w.index, about)
	}
	return heard.message()
}

// Write passes progress on to whoever launched the Job.
func (w *Worker) Write(text []byte) (int, error) {
	const kept = 4 << 10
	w.mu.Lock()
	defer w.mu.Unlock()
	w.log = append(w.log, text...)
	w.written += len(text)
	w.log = w.log[max(len(w.log)-kept, 0):]
	var change post
	change.Data.Log = string(w.log)
	change.Data.LogBytes = w.written
	return len(text), w.report(&change)
}

// report works after an interrupt too.
func (w *Worker) report(change *post) error {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	return w.publish(ctx, change)
}

// Fail says why this worker is giving up. It comes before any clean-up, which makes the others fail too.
func (w *Worker) Fail(cause error) {
	var change post
	change.Data.Failure = fmt.Sprintf("%.4000s", store.RedactLines(cause.Error()))
	change.Data.FailedAt = time.Now()
	change.Data.BadInput = input.IsBad(cause)
	_ = w.report(&change) // the pod's own status still tells of it
}

// Creating comes before anything is made on a server.
func (w *Worker) Creating() error { return w.leave(unknown) }

// Dropped says how this worker's removal of all that has ended.
func (w *Worker) Dropped(err error) {
	left := nothing
	if err != nil {
		left = something
	}
	_ = w.leave(left) // at worst the user is told of rows that are gone
}

func (w *Worker) leave(left string) error {
	var change post
	change.Data.Left = left
	return w.report(&change)
}

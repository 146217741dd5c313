package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"grind/input"
	"grind/service/store"
)

// Launch is a Job on a cluster.
type Launch struct {
	Job
	*client
	made            []object
	firstFailedPull time.Time
}

// Connect checks that the Job can be run and removed again. It makes nothing.
func (j Job) Connect(ctx context.Context) (*Launch, error) {
	c, err := connect(j.Access)
	if err != nil {
		return nil, err
	}
	var denied []string
	for _, need := range []struct {
		resource
		verbs string
	}{
		{resource{batch, "jobs"}, "create get delete"}, {core("pods"), "list"},
		{core(configMaps), "create get watch patch delete"}, // nobody may grant a right that they lack
		{core("secrets"), "create delete"}, {core("serviceaccounts"), "create delete"},
		{resource{rbac, "roles"}, "create delete"}, {resource{rbac, "rolebindings"}, "create delete"},
	} {
		for verb := range strings.FieldsSeq(need.verbs) {
			if allowed, err := c.may(ctx, verb, need.resource); apierrors.IsUnauthorized(err) {
				return nil, input.Errorf("Kubernetes at %s refused the kubeconfig's credentials: %w", c.host, err)
			} else if err != nil {
				return nil, fmt.Errorf("no answer from Kubernetes at %s: %w", c.host, err)
			} else if !allowed {
				denied = append(denied, verb+" "+need.name)
			}
		}
	}
	if len(denied) > 0 {
		return nil, input.Errorf("in the namespace %s, you may not %s: ask for those rights, "+
			"or choose another with --namespace", c.namespace, strings.Join(denied, ", "))
	}
	return &Launch{Job: j, client: c}, nil
}

func (c *client) may(ctx context.Context, verb string, of resource) (bool, error) {
	review := fmt.Appendf(nil,
		`{"spec": {"resourceAttributes": {"namespace": %q, "verb": %q, "group": %q, "resource": %q}}}`, c.namespace,
		verb, of.group, of.name)
	request := c.rest.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").SetHeader("Content-Type",
		"application/json").Body(review)
	answer, err := send[struct{ Status struct{ Allowed bool } }](ctx, request)
	return answer.Status.Allowed, err
}

// Start makes the Job and all that it needs. Whether or not it fails, Remove must follow.
func (l *Launch) Start(ctx context.Context) error {
	var last metav1.PartialObjectMetadata
	for _, o := range l.objects() {
		manifest, err := l.manifest(o, string(last.UID))
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		l.made = append(l.made, o)
		request := l.request("POST", o.resource).Param("fieldValidation", "Strict").SetHeader("Content-Type",
			"application/yaml").Body(manifest)
		// Never cut short, or the object could appear after it was removed.
		last, err = send[metav1.PartialObjectMetadata](context.WithoutCancel(ctx), request)
		if errors.As(err, new(*apierrors.StatusError)) && apierrors.ReasonForError(err) != metav1.StatusReasonTimeout {
			l.made = l.made[:len(l.made)-1]
			return input.Errorf("Kubernetes refused to make the %s %s: %w", o.resource.name, o.name, err)
		} else if err != nil {
			return fmt.Errorf("making the %s %s: %w", o.resource.name, o.name, err)
		}
	}
	return nil
}

// Remove stops the workers, waits for them to clean up, and deletes all that Start made. It works after an interrupt.
// It says whether rows may still be on a server.
func (l *Launch) Remove() (rowsLeft bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), grace+outage)
	defer cancel()
	for _, o := range slices.Backward(l.made) {
		err = l.remove(ctx, o)
		if o.resource.name == "secrets" { // which the Job owns, and takes with it
			err = nil
		}
		if o.resource.name == "jobs" { // whose pods need all the rest until they have ended
			rowsLeft = l.awaitEnd(ctx)
		}
		if err != nil {
			break
		}
	}
	if err != nil {
		err = fmt.Errorf("%w; to remove it, run: "+
			"kubectl delete -n %s jobs,secrets,configmaps,serviceaccounts,roles,rolebindings -l %s", err, l.namespace,
			l.label())
	}
	return rowsLeft, err
}

func (l *Launch) label() string { return "app.kubernetes.io/instance=" + l.Name }

func (l *Launch) remove(ctx context.Context, o object) error {
	return persistently(ctx, func() error {
		_, err := send[struct{}](ctx,
			l.request("DELETE", o.resource).Name(o.name).Param("propagationPolicy", "Background"))
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
}

// awaitEnd waits until no pod can be writing, and then looks at who has cleaned up.
func (l *Launch) awaitEnd(ctx context.Context) (rowsLeft bool) {
	limited, cancel := context.WithTimeout(ctx, grace+pollEvery*20)
	defer cancel()
	for {
		pods, err := l.pods(limited)
		if err == nil && !slices.ContainsFunc(pods, pod.isUnfinished) {
			break
		} else if err != nil || store.Pause(limited, pollEvery) != nil {
			return true
		}
	}
	posts, err := l.posts(ctx)
	says := func(left string) bool {
		return slices.ContainsFunc(posts, func(p post) bool { return p.Data.Left == left })
	}
	return err != nil || says(something) || says(unknown) && !says(nothing)
}

const pollEvery = 250 * time.Millisecond

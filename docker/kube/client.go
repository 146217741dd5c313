// Package kube runs the workers of a run as one Indexed Job. Kubernetes schedules them and notices when one is lost.
// They never talk to each other: each writes to a ConfigMap of its own, which the others watch.
//
// It uses client-go for credentials and transport, and reads the few fields that it needs into types of its own, since
// the typed clients would double the time that grind takes to compile.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"grind/input"
	"grind/service/store"
)

const (
	requestTimeout = 15 * time.Second
	// outage is how long an API server that has answered before may be away.
	outage = time.Minute
)

// Access says which cluster. What is empty is chosen as kubectl would, or else is that of the pod that this runs in.
type Access struct{ Kubeconfig, Context, Namespace string }

type client struct {
	rest            *rest.RESTClient
	host, namespace string
}

func connect(access Access) (*client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	overrides := &clientcmd.ConfigOverrides{CurrentContext: access.Context}
	rules.ExplicitPath = access.Kubeconfig
	rules.MigrationRules = nil
	overrides.Context.Namespace = access.Namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, input.Errorf("--workers needs a Kubernetes cluster, and there is no kubeconfig: " +
			"give --kubeconfig, or set KUBECONFIG")
	} else if err != nil {
		return nil, input.Errorf("reading the kubeconfig: %w", err)
	}
	scheme := runtime.NewScheme() // only errors are decoded by it
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.UserAgent = "grind"
	config.QPS = -1
	c := &client{host: config.Host}
	if c.namespace, _, err = loader.Namespace(); err == nil {
		c.rest, err = rest.UnversionedRESTClientFor(config)
	}
	if err != nil {
		return nil, input.Errorf("using the kubeconfig: %w", err)
	}
	return c, nil
}

// resource is a kind of object.
type resource struct{ group, name string }

const (
	batch, rbac = "batch", "rbac.authorization.k8s.io"
	configMaps  = "configmaps"
)

func core(name string) resource { return resource{name: name} }

func (c *client) request(verb string, of resource) *rest.Request {
	root := "/api/v1"
	if of.group != "" {
		root = "/apis/" + of.group + "/v1"
	}
	return c.rest.Verb(verb).AbsPath(root).Namespace(c.namespace).Resource(of.name)
}

// send makes a request, and decodes the answer.
func send[Answer any](ctx context.Context, request *rest.Request) (answer Answer, err error) {
	sent := request.Timeout(requestTimeout).Do(ctx)
	if err := sent.Error(); err != nil {
		return answer, err
	}
	text, _ := sent.Raw()
	err = json.Unmarshal(text, &answer)
	return answer, err
}

// persistently tries again while the API server is away or busy, but not once it has refused.
func persistently(ctx context.Context, attempt func() error) error {
	for failingSince := (time.Time{}); ; {
		err := attempt()
		var refusal apierrors.APIStatus
		if err == nil || errors.As(err, &refusal) && refusal.Status().Code < 500 && !apierrors.IsTooManyRequests(err) {
			return err
		}
		failingSince = cmp.Or(failingSince, time.Now())
		if time.Since(failingSince) > outage {
			return fmt.Errorf("the Kubernetes API server has stopped answering: %w", err)
		}
		if err := store.Pause(ctx, time.Second); err != nil {
			return err
		}
	}
}

// get is persistent. narrow picks one object, or some.
func get[Answer any](
	ctx context.Context, c *client, of resource, narrow func(*rest.Request) *rest.Request,
) (answer Answer, err error) {
	err = persistently(ctx, func() (err error) {
		answer, err = send[Answer](ctx, narrow(c.request("GET", of)))
		return err
	})
	return answer, err
}

func named(name string) func(*rest.Request) *rest.Request {
	return func(r *rest.Request) *rest.Request { return r.Name(name) }
}

func selected(by, selector string) func(*rest.Request) *rest.Request {
	return func(r *rest.Request) *rest.Request { return r.Param(by+"Selector", selector) }
}

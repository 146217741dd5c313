// Package docker starts database servers in containers, through testcontainers, and removes them again. Their
// ports are published on loopback only. Everything that it makes carries a label, by which it is found and removed.
package docker

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/moby/moby/api/pkg/authconfig"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"

	"grind/input"
	"grind/service/store"
)

// connect reaches the Docker engine, or says within seconds why it cannot.
func connect(ctx context.Context) (*testcontainers.DockerProvider, error) {
	// The reaper would publish a port on every interface, and remove what --keep is to keep. Only this turns it off.
	if err := os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true"); err != nil {
		return nil, err
	}
	log.SetDefault(log.NewNoopLogger())

	var provider *testcontainers.DockerProvider
	ctx, cancel := context.WithTimeout(ctx, 2*store.ConnectTimeout)
	defer cancel()
	reached := make(chan error, 1)
	go func() { // the library's search for an engine cannot be given a time limit
		err := pingChosenEngine(ctx)
		if err == nil {
			provider, err = testcontainers.NewDockerProvider()
		}
		reached <- err
	}()
	var err error
	select {
	case err = <-reached:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach Docker: %w\nStart Docker or set DOCKER_HOST; "+
			"or give --store the URL of a running cluster, or embedded", err)
	}
	if host, err := url.Parse(provider.Client().DaemonHost()); err == nil && host.Scheme == "tcp" &&
		!store.IsLoopback(host.Hostname()) {
		return nil, input.Errorf("Docker is on %s, and grind publishes its servers on loopback only: "+
			"run grind there, or give --store a URL", host.Hostname())
	}
	return provider, nil
}

// pingChosenEngine tries DOCKER_HOST, if it is set. The library would pass over a dead one and use some other engine.
func pingChosenEngine(ctx context.Context) error {
	if os.Getenv(client.EnvOverrideHost) == "" {
		return nil
	}
	engine, err := client.New(client.FromEnv)
	if err != nil {
		return err
	}
	_, err = engine.Ping(ctx, client.PingOptions{})
	return errors.Join(err, engine.Close())
}

// pull fetches an image that is missing. It tries once, where the library would keep trying for a quarter of an hour.
func pull(ctx context.Context, engine client.APIClient, image string, say func(string)) error {
	if _, err := engine.ImageInspect(ctx, image); err == nil {
		return nil
	}
	say("Pulling " + image + ".")
	var options client.ImagePullOptions
	if _, login, err := testcontainers.DockerImageAuth(ctx, image); err == nil { // a public image needs none
		options.RegistryAuth, err = authconfig.Encode(login)
		if err != nil {
			return err
		}
	}
	pulling, err := engine.ImagePull(ctx, image, options)
	if err == nil {
		err = pulling.Wait(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot pull %s: %w\nCheck the name and the network, "+
			"or name an image that is here with --image", image, err)
	}
	return nil
}

// Root returns the folder in which Docker keeps its data. With Docker Desktop, it is not on this system.
func Root(ctx context.Context) (string, error) {
	provider, err := connect(ctx)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	system, err := provider.Client().Info(ctx, client.InfoOptions{})
	return system.Info.DockerRootDir, errors.Join(err, provider.Close())
}

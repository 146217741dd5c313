package docker

import (
	"bytes"
	"context"
	"fmt"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"
)

// Watch calls stopped if a node stops before ctx ends. It does not poll, and so costs a timing nothing.
func (c *Cluster) Watch(ctx context.Context, stopped func()) {
	for _, n := range c.nodes {
		go func() {
			wait := c.provider.Client().ContainerWait(ctx, n.ID, client.ContainerWaitOptions{})
			select {
			case <-wait.Result:
				stopped()
			case <-wait.Error: //nolint:errcheck // the run is over, or will meet the same failure itself
			}
		}()
	}
}

// Stopped returns an error with the last words of a node that is no longer running, if there is one.
func (c *Cluster) Stopped(ctx context.Context) error {
	engine := c.provider.Client()
	stopped, err := engine.ContainerList(ctx, client.ContainerListOptions{
		All: true, Filters: c.labelled().Add("status", "exited"),
	})
	if err != nil || len(stopped.Items) == 0 {
		return err
	}
	first := stopped.Items[0]
	var last bytes.Buffer
	if logs, err := engine.ContainerLogs(ctx, first.ID,
		client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true, Tail: "5"}); err == nil {
		_, _ = stdcopy.StdCopy(&last, &last, logs) // the stop is worth reporting even with no log
		_ = logs.Close()
	}
	return fmt.Errorf("the %s container stopped: %s. If Docker is short of memory, give it more. "+
		"The log ends:\n%.2000s", c.spec.Store, first.Status, &last)
}

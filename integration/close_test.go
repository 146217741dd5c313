//go:build databases

package integration

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"grind/service/store"
	"grind/service/store/cql"
)

// outage cuts a driver's connections, and then holds its dials until it is over.
type outage struct {
	store.Dialer
	over chan struct{}

	mu       sync.Mutex
	open     []net.Conn
	refusing time.Time // until when
}

func (o *outage) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	o.mu.Lock()
	refusing := o.refusing
	o.mu.Unlock()
	if time.Now().Before(refusing) {
		return nil, net.ErrClosed
	} else if !refusing.IsZero() {
		<-o.over
	}
	conn, err := o.Dialer.DialContext(ctx, network, address)
	o.mu.Lock()
	if err == nil {
		o.open = append(o.open, conn)
	}
	o.mu.Unlock()
	return conn, err
}

// begin refuses the dials that come at once, so that it is the driver's heartbeat which is held.
func (o *outage) begin() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.refusing = time.Now().Add(500 * time.Millisecond)
	for _, conn := range o.open {
		_ = conn.Close()
	}
}

func TestClosingEndsThoughTheDriverIsReconnecting(t *testing.T) {
	cluster := sharedCluster(t, stores()[0])
	u := cluster.URL()
	network := &outage{Dialer: cluster, over: make(chan struct{})}
	u.Dialer = network
	if u.Scheme != "cql" {
		t.Skip("it is of the CQL driver")
	}
	server, err := cql.Connect(t.Context(), u, nil)
	must(t, err)
	network.begin()
	time.Sleep(2500 * time.Millisecond) // the first heartbeats are a second apart
	time.AfterFunc(200*time.Millisecond, func() { close(network.over) })
	closed := make(chan error, 1)
	go func() { closed <- server.Close() }()
	select {
	case err := <-closed:
		must(t, err)
	case <-time.After(30 * time.Second):
		t.Error("Close has not returned")
	}
}

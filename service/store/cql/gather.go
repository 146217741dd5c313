package cql

import (
	"context"
	"net"
	"runtime"
	"sync"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
)

// gatherer makes connections that send, in one write, all the requests that are ready at one moment. That spares both
// ends most of their system calls under load. Unlike the driver's coalescing it waits for no timer, so a lone request
// goes at once.
type gatherer struct{ gocql.Dialer }

func (g gatherer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := g.Dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &gathering{Conn: conn}, nil
}

type gathering struct {
	net.Conn

	mu             sync.Mutex
	waiting, spare []byte // no more than the requests that the driver lets be in flight
	sending        bool
}

// Write never fails. If the sending does, it closes the connection, and the driver fails every request that is waiting
// on it.
func (g *gathering) Write(request []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, request...)
	if !g.sending {
		g.sending = true
		go g.send()
	}
	return len(request), nil
}

func (g *gathering) send() {
	for {
		runtime.Gosched()
		g.mu.Lock()
		requests := g.waiting
		g.waiting = g.spare[:0]
		g.spare = requests
		g.sending = len(requests) > 0
		g.mu.Unlock()
		if len(requests) == 0 {
			return
		}
		if _, err := g.Conn.Write(requests); err != nil {
			_ = g.Close()
		}
	}
}

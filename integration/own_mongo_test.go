//go:build databases

package integration

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"grind/docker"
	"grind/scenarios"
	"grind/service/custom"
	"grind/service/meter"
	"grind/service/store"
)

// guardedCounter is safe to repeat, by an upsert whose filter is more than the key.
const guardedCounter = `
traffic: {fields: {amount: {int: [1, 9]}}}
expect: {sum: amount}
variants:
  - name: guarded
    store: mongo
    write:
      - update: wallets
        updates: [{q: {_id: ":player", seen: {$ne: ":event_id"}},
          u: {$inc: {amount: ":amount"}, $push: {seen: ":event_id"}}, upsert: true}]
    read:
      - {find: wallets, filter: {_id: ":player"}}
`

// prepareGuardedCounter takes the options of the server's URL.
func prepareGuardedCounter(t *testing.T, options string, dialer store.Dialer) *custom.Design {
	path := filepath.Join(t.TempDir(), "own.yaml")
	cluster := sharedCluster(t, store.Mongo)
	must(t, os.WriteFile(path, []byte(guardedCounter), 0o600))
	s, err := scenarios.Load(path, scenarios.Overrides{})
	must(t, err)
	design, err := s.OwnDesign(s.Variants[0])
	must(t, err)
	variant := store.Variant{Namespace: uniqueName(), Schemas: []store.Schema{design}}
	create(t, cluster, variant)
	server, err := docker.ConnectBy(t.Context(), store.Address("mongodb://"+cluster.URL().Where()+"/?"+options), nil,
		docker.Route{Dialer: dialer})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	must(t, server.Reopen(t.Context(), []store.Variant{variant}))
	must(t, design.Prepare(t.Context(), server.(custom.Database).Own(0), nil))
	return design
}

func deposit(t *testing.T, design *custom.Design, player string, id byte) error {
	event := &custom.Event{ID: uuid.UUID{id}, Values: []custom.Value{custom.IntOf(1)}}
	return design.Run(t.Context(), design.Write, &custom.Call{Player: player, Event: event}, new(meter.Usage), nil)
}

func TestUpsertsThatRaceToMakeADocumentAllLand(t *testing.T) {
	const players, rivals = 150, 16
	design := prepareGuardedCounter(t, "w=1", sharedCluster(t, store.Mongo))
	for player := range players {
		var racing errgroup.Group
		for id := range byte(rivals) {
			racing.Go(func() error { return deposit(t, design, strconv.Itoa(player), id) })
		}
		must(t, racing.Wait())
		answer := design.Expect.NewFold()
		must(t, design.Run(t.Context(), design.Read, &custom.Call{Player: strconv.Itoa(player)}, new(meter.Usage),
			answer))
		if total := answer.Group("").Value.Int; total != rivals {
			t.Fatalf("player %d has %d of %d", player, total, rivals)
		}
	}
}

// overheard is a way to a server that notes whether some bytes were ever sent.
type overheard struct {
	net.Conn
	wanted []byte
	sent   *atomic.Bool
}

func (o overheard) DialContext(ctx context.Context, network, address string) (_ net.Conn, err error) {
	o.Conn, err = shared[store.Mongo].DialContext(ctx, network, address)
	return o, err
}

func (o overheard) Write(request []byte) (int, error) {
	o.sent.CompareAndSwap(false, bytes.Contains(request, o.wanted))
	return o.Conn.Write(request)
}

func TestAJournalInTheURLIsAskedFor(t *testing.T) {
	for _, journal := range []bool{true, false} {
		journalled := overheard{wanted: []byte("\x08j\x00\x01"), sent: new(atomic.Bool)} // j: true, in BSON
		design := prepareGuardedCounter(t, fmt.Sprint("journal=", journal), journalled)
		must(t, deposit(t, design, "Andy", 1))
		if journalled.sent.Load() != journal {
			t.Errorf("journal=%t did not reach the server", journal)
		}
	}
}

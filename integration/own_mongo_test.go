//go:build databases

package integration

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"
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
        updates: [{q: {_id: ":player", seen: {$ne: ":event_id"}}, u: {$inc: {amount: ":amount"}, $push: {seen: ":event_id"}}, upsert: true}]
    read:
      - {find: wallets, filter: {_id: ":player"}}
`

// prepareGuardedCounter takes the options of the server's URL.
func prepareGuardedCounter(t *testing.T, options string) *custom.Design {
	path, cluster := filepath.Join(t.TempDir(), "own.yaml"), sharedCluster(t, store.Mongo)
	must(t, os.WriteFile(path, []byte(guardedCounter), 0o600))
	s, err := scenarios.Load(path, scenarios.Overrides{})
	must(t, err)
	design, err := s.OwnDesign(s.Variants[0])
	must(t, err)
	variant := store.Variant{Namespace: uniqueName(), Own: design}
	create(t, cluster, variant)
	server, err := docker.Connect(t.Context(), store.Address(urlOf(cluster)+"/?"+options), cluster)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	must(t, server.Reopen(t.Context(), []store.Variant{variant}))
	must(t, design.Prepare(t.Context(), server.Own(0), nil))
	return design
}

func deposit(t *testing.T, design *custom.Design, player string, id byte) error {
	event := &custom.Event{ID: uuid.UUID{id}, Values: []custom.Value{custom.IntOf(1)}}
	return design.Run(t.Context(), design.Write, &custom.Call{Player: player, Event: event}, new(meter.Usage), nil)
}

func TestUpsertsThatRaceToMakeADocumentAllLand(t *testing.T) {
	const players, rivals = 150, 16
	design := prepareGuardedCounter(t, "w=1")
	for player := range players {
		var racing errgroup.Group
		for id := range byte(rivals) {
			racing.Go(func() error { return deposit(t, design, strconv.Itoa(player), id) })
		}
		must(t, racing.Wait())
		answer := design.Expect.NewFold()
		must(t, design.Run(t.Context(), design.Read, &custom.Call{Player: strconv.Itoa(player)}, new(meter.Usage), answer))
		if total := answer.Group("").Value.Int; total != rivals {
			t.Fatalf("player %d has %d of %d", player, total, rivals)
		}
	}
}

func TestAJournalInTheURLIsWaitedFor(t *testing.T) {
	const writes = 100
	design, admin := prepareGuardedCounter(t, "w=1&journal=true"), bareMongo(t, sharedCluster(t, store.Mongo)).Database("admin")
	syncs := func() int64 {
		status, err := admin.RunCommand(t.Context(), bson.D{{Key: "serverStatus", Value: 1}}).Raw()
		must(t, err)
		return status.Lookup("wiredTiger", "log", "log sync operations").AsInt64()
	}
	before := syncs()
	for id := range byte(writes) {
		must(t, deposit(t, design, "Andy", id))
	}
	if made := syncs() - before; made < writes {
		t.Errorf("%d writes, one at a time, made %d syncs", writes, made)
	}
}

package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"

	"grind/service/store"
)

const replicaSet = "grind"

// alreadyInitialized is the code with which a node refuses to start a set for a second time.
const alreadyInitialized = 23

func nodeSettings(node store.Node) store.NodeSettings {
	cacheGiB := fmt.Sprintf("%.2f", float64(node.MemoryMiB)/(1<<10))
	command := []string{"mongod", "--bind_ip_all", "--wiredTigerCacheSizeGB", cacheGiB}
	if node.ClusterSize > 1 {
		command = append(command, "--replSet", replicaSet)
	}
	// The image sets this to 0 for an allocator mode under which MongoDB 8 will not run on Linux 6.19 and later.
	env := map[string]string{"GLIBC_TUNABLES": "glibc.pthread.rseq=1"}
	return store.NodeSettings{Env: env, Command: command}
}

// startReplicaSet joins new nodes into a set, with the first as its primary. It is called until it succeeds.
func startReplicaSet(ctx context.Context, u store.URL, containers store.Containers) error {
	first, err := Connect(ctx, store.URL{
		Scheme: "mongodb", Hosts: u.Hosts[:1], Query: url.Values{"directConnection": {"true"}},
	}, containers)
	if err != nil {
		return err
	}
	type member struct {
		ID       int    `bson:"_id"`
		Host     string `bson:"host"`
		Priority int    `bson:"priority"`
	}
	members := []member{{Host: u.Hosts[0], Priority: 2}}
	for i, host := range u.Hosts[1:] {
		members = append(members, member{ID: i + 1, Host: host, Priority: 1})
	}
	set := bson.D{{Key: "_id", Value: replicaSet}, {Key: "members", Value: members}}
	err = first.client.Database("admin").RunCommand(ctx, bson.D{{Key: "replSetInitiate", Value: set}}).Err()
	if refusal, is := errors.AsType[driver.CommandError](err); err == nil || is && refusal.Code == alreadyInitialized {
		err = first.requirePrimary(ctx)
	}
	return cmp.Or(err, first.Close())
}

// requirePrimary is for a direct connection to the first node. If another has won the first election, the first node
// will take over by its priority, and that would interrupt a load that had begun meanwhile.
func (s *Server) requirePrimary(ctx context.Context) error {
	var hello struct {
		IsPrimary bool `bson:"isWritablePrimary"`
	}
	if err := s.administer(ctx, "hello").Decode(&hello); err != nil {
		return err
	}
	if !hello.IsPrimary {
		return errors.New("the first node is not yet the primary")
	}
	return nil
}

// Package memcached puts a cache in front of the profiles, in the usual way: a read that misses fills it, and a write
// deletes what it has outdated. A read that was under way, or that came from a secondary, can fill it with an old
// answer.
package memcached

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/bradfitz/gomemcache/memcache"
	"go.mongodb.org/mongo-driver/v2/bson"

	"grind/service/profile"
	"grind/service/store"
)

const (
	// Seconds is how long an answer is kept, and so the longest that it can be stale.
	Seconds = 60
	// mostBytes leaves room for the key under the server's limit of 1 MiB. A larger answer is not cached.
	mostBytes       = 1<<20 - 1024
	idleConnections = 64
)

// Cache is a connection to a server.
type Cache struct{ client *memcache.Client }

// Connect reaches a server that grind has started.
func Connect(u store.URL, containers store.Containers) (*Cache, error) {
	client := memcache.New(u.Hosts...)
	client.DialContext = containers.DialContext
	client.Timeout = store.ConnectTimeout
	client.MaxIdleConns = idleConnections
	if err := client.Ping(); err != nil {
		return nil, errors.Join(fmt.Errorf("no answer from memcached: %w", err), client.Close())
	}
	return &Cache{client}, nil
}

// Close ends the connections.
func (c *Cache) Close() error { return c.client.Close() }

// IsTimeout reports whether the client stopped waiting.
func IsTimeout(err error) bool {
	failure, isNetwork := errors.AsType[net.Error](err)
	return isNetwork && failure.Timeout() || errors.As(err, new(*memcache.ConnectTimeoutError))
}

// Profiles implements profile.Service.
type Profiles struct {
	// Hits counts the reads that the cache answered, and Misses the others.
	Hits, Misses atomic.Int64

	client    *memcache.Client
	namespace string
	behind    profile.Service
}

// InFrontOf caches a service's answers, apart from those of any other namespace.
func (c *Cache) InFrontOf(behind profile.Service, namespace string) *Profiles {
	return &Profiles{client: c.client, namespace: namespace, behind: behind}
}

// key is a hash, because the protocol allows no spaces and only 250 bytes. A profile is the list with no kind.
func (p *Profiles) key(list profile.List) string {
	hash := sha256.Sum256([]byte(p.namespace + "\x00" + string(list.Kind) + "\x00" + list.Player + "\x00" + list.Name))
	return hex.EncodeToString(hash[:16])
}

func (p *Profiles) outdate(list profile.List, written error) error {
	if written != nil {
		return written
	}
	if err := p.client.Delete(p.key(list)); !errors.Is(err, memcache.ErrCacheMiss) {
		return err
	}
	return nil
}

type answer struct {
	Profile profile.Profile
	Items   []profile.Item
}

func (p *Profiles) through(list profile.List, read func(*answer) error) (a answer, _ error) {
	key := p.key(list)
	cached, err := p.client.Get(key)
	if err == nil {
		p.Hits.Add(1)
		err = bson.Unmarshal(cached.Value, &a)
		return a, err
	} else if !errors.Is(err, memcache.ErrCacheMiss) {
		return a, err
	}
	p.Misses.Add(1)
	if err := read(&a); err != nil {
		return a, err
	}
	value, err := bson.Marshal(a)
	if err != nil || len(value) > mostBytes {
		return a, err
	}
	return a, p.client.Set(&memcache.Item{Key: key, Value: value, Expiration: Seconds})
}

// Change implements profile.Service.
func (p *Profiles) Change(ctx context.Context, player string, change profile.Change) error {
	return p.outdate(profile.List{Player: player}, p.behind.Change(ctx, player, change))
}

// Append implements profile.Service.
func (p *Profiles) Append(ctx context.Context, list profile.List, item profile.Item) error {
	return p.outdate(list, p.behind.Append(ctx, list, item))
}

// Profile implements profile.Service.
func (p *Profiles) Profile(ctx context.Context, player string) (profile.Profile, error) {
	a, err := p.through(profile.List{Player: player}, func(a *answer) (err error) {
		a.Profile, err = p.behind.Profile(ctx, player)
		return err
	})
	return a.Profile, err
}

// Items implements profile.Service.
func (p *Profiles) Items(ctx context.Context, list profile.List) ([]profile.Item, error) {
	a, err := p.through(list, func(a *answer) (err error) {
		a.Items, err = p.behind.Items(ctx, list)
		return err
	})
	return a.Items, err
}

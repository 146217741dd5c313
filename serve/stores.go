package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"grind/docker"
	"grind/input"
	"grind/service/api"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/store/embedded"
	"grind/service/store/memory"
	"grind/service/xp"
)

// stores opens the service's, and puts them in its config.
type stores struct {
	config    *api.Config
	address   store.Address
	options   store.Options
	described string
	closers   []func() error
}

func (s *stores) close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

func (s *stores) open(ctx context.Context, dir string) error {
	info := &s.config.Info
	if s.address.Protocol() == store.CQL {
		info.Profiles = ""
	}
	switch {
	case s.address == store.Memory:
		s.described = "memory: nothing outlives this process"
		return s.openEmbedded("")
	case s.address.IsContainer():
		return s.startServer(ctx)
	}

	wanted := marker{
		Format: dataFormat, Store: cmp.Or(string(s.address.Protocol()), store.Embedded),
		XP: info.XP, Leaderboards: info.Leaderboards, Profiles: info.Profiles, Simulation: info.Simulation,
	}
	if info.Skew > 0 { // as in any design whose checkpoints rest on its grace
		wanted.Grace = info.Grace
	}
	found, err := adoptMarker(dir, wanted)
	switch {
	case err != nil:
		return err
	case s.address.IsServer():
		return s.joinServer(ctx, dir, found, wanted)
	case found == nil:
		if err := writeMarker(dir, wanted); err != nil {
			return err
		}
	}
	s.described = "the embedded store in " + dir
	return s.openEmbedded(dir)
}

// openEmbedded gives each domain a store of its own. With no folder they are in memory.
func (s *stores) openEmbedded(dir string) error {
	var opened [3]*embedded.Store
	for i, name := range []string{"xp", "leaderboards", "profiles"} {
		path := ""
		if dir != "" {
			path = filepath.Join(dir, name)
		}
		var err error
		if opened[i], err = embedded.Open(path); err != nil {
			return fmt.Errorf("%w\nIf another grind serve is using %s, stop it, or choose another folder with --data", err, dir)
		}
		s.closers = append(s.closers, opened[i].Close)
	}
	c := s.config
	c.Info.Store = embedded.Version()
	c.Account = func(player string, _ xp.Clock) xp.Account { return opened[0].Account(player) }
	c.Boards = leaderboard.NewService(leaderboard.KindCalled(c.Info.Leaderboards).Design, opened[1].Boards())
	c.Profiles = profile.NewService(profile.Layout(c.Info.Profiles), opened[2].Profiles())
	c.SyncXP, c.SyncBoards, c.SyncProfiles = opened[0].Sync, opened[1].Sync, opened[2].Sync
	return nil
}

func (s *stores) variant(namespace string) []store.Variant {
	info := s.config.Info
	return []store.Variant{{
		Namespace: namespace, Options: s.options, Requests: memory.RequestsOf(s.config.XP, info.Grace),
		Tables: leaderboard.KindCalled(info.Leaderboards).Tables, Profiles: profile.Layout(info.Profiles),
	}}
}

func (s *stores) connect(ctx context.Context, cluster *docker.Cluster) (store.Server, error) {
	server, err := docker.Connect(ctx, s.address, cluster)
	if err == nil {
		s.closers = append(s.closers, server.Close)
	}
	return server, err
}

func (s *stores) startServer(ctx context.Context) error {
	spec := docker.Spec{Name: store.NewName(s.config.Now()), Store: s.address, Image: docker.Image(s.address, s.options), Nodes: int(max(s.options.Nodes, 1))}
	cluster, err := docker.Start(ctx, spec, func(text string) { s.config.Log.Print(text) })
	if err != nil {
		return err
	}
	s.closers = append(s.closers, cluster.Remove)
	server, err := s.connect(ctx, cluster)
	if err == nil {
		err = server.Create(ctx, s.variant(spec.Name))
	}
	if err == nil {
		s.use(server, "in Docker: its containers and their rows go when the service stops")
	}
	return err
}

// joinServer makes a namespace the first time, and from then on uses no other.
func (s *stores) joinServer(ctx context.Context, dir string, found *marker, wanted marker) error {
	const ours = "grind serve"
	server, err := s.connect(ctx, nil)
	if err != nil {
		return err
	}
	if found == nil {
		found, wanted.Namespace = &wanted, store.NewName(s.config.Now())
		err := server.Create(ctx, s.variant(wanted.Namespace))
		if err == nil {
			err = server.SaveManifest(ctx, ours)
		}
		if err == nil {
			err = writeMarker(dir, wanted)
		}
		if err != nil {
			return errors.Join(err, server.Drop(context.WithoutCancel(ctx)))
		}
	} else if text, err := server.Manifest(ctx, found.Namespace); err != nil {
		return err
	} else if text != ours {
		return input.Errorf("%s keeps its rows in %s, which %s does not have: check --store, or choose another folder with --data", dir, found.Namespace, s.address)
	} else if err := server.Reopen(ctx, s.variant(found.Namespace)); err != nil {
		return err
	}
	s.use(server, "in "+found.Namespace)
	return nil
}

func (s *stores) use(server store.Server, where string) {
	c := s.config
	c.Info.Store = server.Describe(0).Version
	s.described = c.Info.Store + ", " + where
	c.Account = func(player string, clock xp.Clock) xp.Account { return server.Account(0, player, clock) }
	c.Boards = leaderboard.NewService(leaderboard.KindCalled(c.Info.Leaderboards).Design, server.Boards(0))
	if documents, holds := server.(store.Documents); holds {
		c.Profiles = profile.NewService(profile.Layout(c.Info.Profiles), documents.Profiles(0, false))
	}
}

package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"

	"grind/docker"
	"grind/input"
	"grind/service/api"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/service/store/embedded"
	"grind/service/store/memory"
	"grind/service/xp"
)

// stores opens the service's databases, and puts them in its config.
type stores struct {
	config    *api.Config
	address   store.Address
	options   store.Options
	files     vfs.FS
	described string
	earlier   []earlierWrites
	closers   []func() error
}

func (s *stores) close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// checkDomains refuses a store that cannot hold XP and leaderboards. On one that cannot hold profiles, the service does
// without them.
func (s *stores) checkDomains() error {
	driver := drivers.Of(s.address)
	if !CanUse(driver) {
		return input.Errorf("--store: %s cannot hold the service's data: choose %s", s.address,
			drivers.Choices(CanUse))
	}
	if !driver.Holds(profile.Domain) {
		s.config.Info.Profiles = ""
	}
	return nil
}

func (s *stores) open(ctx context.Context, dir string) error {
	info := &s.config.Info
	if err := s.checkDomains(); err != nil {
		return err
	}
	switch {
	case s.address == store.Memory:
		s.described = "memory: nothing outlives this process"
		return s.openEmbedded(vfs.NewMem(), "")
	case s.address.IsContainer():
		return s.startServer(ctx)
	}

	wanted := marker{
		Format: dataFormat, Store: cmp.Or(string(drivers.Of(s.address).Protocol), store.Embedded),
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
		err = s.joinServer(ctx, dir, found, wanted)
	default:
		err = s.openFolder(dir, found, wanted)
	}
	if err != nil {
		return err
	}
	return s.upgrade(ctx, dir, found)
}

func (s *stores) openFolder(dir string, found *marker, wanted marker) error {
	if found == nil {
		if err := writeMarker(dir, wanted); err != nil {
			return err
		}
	}
	s.described = "the embedded store in " + dir
	return s.openEmbedded(s.files, dir)
}

func (s *stores) logDisk(isFull bool) {
	if isFull {
		s.config.Log.Print("The disk is full. Writes get a 503 until it has room.")
	} else {
		s.config.Log.Print("The disk has room again.")
	}
}

// openEmbedded gives each domain a store of its own.
func (s *stores) openEmbedded(files vfs.FS, dir string) error {
	disk := embedded.NewDisk(files, s.logDisk)
	s.closers = append(s.closers, disk.Close)
	var opened [3]*embedded.Store
	for i, name := range []string{"xp", "leaderboards", "profiles"} {
		var err error
		opened[i], err = disk.Open(filepath.Join(dir, name))
		if errors.Is(err, store.ErrDiskFull) {
			return fmt.Errorf("opening %s: %w\nMake room on it, and start the service again", dir, err)
		} else if err != nil {
			return fmt.Errorf("%w\nIf another grind serve is using %s, stop it, or choose another folder with --data",
				err, dir)
		}
	}
	storage := func(of *embedded.Store) api.Storage { return api.Storage{Receipts: of.Receipts(), Sync: of.Sync} }
	c := s.config
	c.Info.Store = embedded.Version()
	c.Account = func(player string, _ xp.Clock) xp.Account { return opened[0].Account(player) }
	c.Boards = leaderboard.NewService(leaderboard.KindCalled(c.Info.Leaderboards).Design, opened[1].Boards())
	c.Profiles = new(profile.NewService(profile.Layout(c.Info.Profiles), opened[2].Profiles()))
	c.XPStorage, c.BoardStorage, c.ProfileStorage = storage(opened[0]), storage(opened[1]), storage(opened[2])
	c.Writing = disk.Do
	s.earlier = []earlierWrites{
		{opened[0].ScanGrants, c.XPStorage}, {opened[1].ScanSubmissions, c.BoardStorage},
		{opened[2].ScanProfiles, c.ProfileStorage},
	}
	return nil
}

// variant describes the service's one namespace on a server.
func (s *stores) variant(namespace string) []store.Variant {
	info := s.config.Info
	schemas := []store.Schema{
		memory.RequestsOf(s.config.XP, info.Grace),
		leaderboard.Schema(leaderboard.KindCalled(info.Leaderboards).Tables),
	}
	if info.Profiles != "" {
		schemas = append(schemas, profile.Layout(info.Profiles))
	}
	return []store.Variant{{Namespace: namespace, Schemas: schemas, Options: s.options}}
}

func (s *stores) connect(ctx context.Context, cluster *docker.Cluster) (store.Server, error) {
	server, err := docker.Connect(ctx, s.address, cluster)
	if err == nil {
		s.closers = append(s.closers, server.Close)
	}
	return server, err
}

func (s *stores) startServer(ctx context.Context) error {
	spec := docker.Spec{
		Name: store.NewName(s.config.Now()), Store: s.address, Image: docker.Image(s.address, s.options),
		Nodes: int(max(s.options.Nodes, 1)),
	}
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
		err = s.use(ctx, server, "in Docker: its containers and their rows go when the service stops")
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
		found = &wanted
		wanted.Namespace = store.NewName(s.config.Now())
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
		return input.Errorf("%s keeps its rows in %s, which %s does not have: check --store, "+
			"or choose another folder with --data", dir, found.Namespace, s.address)
	} else if err := server.Reopen(ctx, s.variant(found.Namespace)); err != nil {
		return err
	}
	return s.use(ctx, server, "in "+found.Namespace)
}

// serviceDatabase is what the service needs of a server. It may also hold profiles.
type serviceDatabase interface {
	xp.Database
	leaderboard.Database
	receipt.Database
}

func (s *stores) use(ctx context.Context, connected store.Server, where string) error {
	server, suits := connected.(serviceDatabase)
	if !suits {
		return input.Errorf("--store: %s cannot keep the service's receipts", s.address)
	}
	receipts, err := server.Receipts(ctx, 0)
	if err != nil {
		return fmt.Errorf("making the table of receipts: %w", err)
	}
	storage := api.Storage{Receipts: receipts}
	scan := func(ctx context.Context, visit func(receipt.Receipt) error) error {
		return server.ScanWrites(ctx, 0, visit)
	}
	s.earlier = []earlierWrites{{scan, storage}}

	c := s.config
	c.XPStorage = storage
	c.BoardStorage = storage
	c.ProfileStorage = storage
	// a server reports its own full disk, as any other failure
	c.Writing = func(work func() error) error { return work() }
	c.Info.Store = server.Describe(0).Version
	s.described = c.Info.Store + ", " + where
	c.Account = func(player string, clock xp.Clock) xp.Account { return server.Account(0, player, clock) }
	c.Boards = leaderboard.NewService(leaderboard.KindCalled(c.Info.Leaderboards).Design, server.Boards(0))
	if documents, holds := server.(profile.Database); holds {
		c.Profiles = new(profile.NewService(profile.Layout(c.Info.Profiles), documents.Profiles(0, false)))
	}
	return nil
}

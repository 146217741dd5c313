//go:build databases

package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"

	"grind/serve"
	"grind/serve/servetest"
	"grind/service/leaderboard"
	"grind/service/profile"
	"grind/service/store"
	"grind/service/store/drivers"
	"grind/service/store/memory"
	"grind/service/xp"
	"grind/units"
)

// earlierData leaves on a server, and in a folder, what a service of format 1 would: the same rows, and no receipts.
func earlierData(t *testing.T, name store.Address, layout profile.Layout, id uuid.UUID) serve.Options {
	ctx, cluster := t.Context(), sharedCluster(t, name)
	ledger, err := xp.FindKind("ledger")
	must(t, err)
	boards := leaderboard.KindCalled("by-track")
	options := serve.Options{
		Store: store.Address(urlOf(cluster)), Data: t.TempDir(),
		Designs: []string{ledger.Name, boards.Name, string(layout)},
	}
	variant := store.Holding(memory.RequestsOf(ledger.New(xp.Settings{}), 0), leaderboard.Schema(boards.Tables))
	variant.Namespace = uniqueName()
	if name == store.Mongo {
		variant.Schemas = append(variant.Schemas, layout)
	}
	server := create(t, cluster, variant)
	must(t, server.SaveManifest(ctx, "grind serve"))

	for _, player := range []string{"Andy", "Maya"} {
		must(t, server.Account(0, player, func() units.Time { return servetest.Noon }).AppendGrant(ctx,
			servetest.Grant(id)))
	}
	must(t, leaderboard.NewService(boards.Design, server.Boards(0)).Submit(ctx, servetest.Play(id)))
	if documents, holds := server.(profile.Database); holds {
		profiles := profile.NewService(layout, documents.Profiles(0, false))
		err := profiles.Change(ctx, "Andy", servetest.Change(id))
		// so that its mark is in the profile once, and filed once
		for i := 0; layout == profile.Nested && i < profile.Remembered; i++ {
			err = errors.Join(err, profiles.Change(ctx, "Andy", servetest.Change(uuid.UUID{0, byte(i)})))
		}
		for _, kind := range []profile.ListKind{profile.Encounters, profile.Magazine} {
			list, item := servetest.Item(kind, id)
			err = errors.Join(err, profiles.Append(ctx, list, item))
		}
		must(t, err)
	}

	marker := fmt.Sprintf(`{"format": 1, "store": %q, "xp": %q, "leaderboards": %q, "profiles": %q, "namespace": %q}`,
		drivers.Of(name).Protocol, ledger.Name, boards.Name, store.SchemaOf[profile.Layout](variant), variant.Namespace)
	must(t, os.WriteFile(filepath.Join(options.Data, "grind.json"), []byte(marker), 0o600))
	return options
}

func TestTheServiceOnAServerRefusesAKnownIDWithOtherContent(t *testing.T) {
	onEachStore(t, func(t *testing.T, name store.Address) {
		layouts := []profile.Layout{profile.Normalized}
		if name == store.Mongo {
			layouts = append(layouts, profile.Nested)
		}
		for _, layout := range layouts {
			earlier, later := uuid.UUID{1}, uuid.UUID{2}
			options := earlierData(t, name, layout, earlier)
			url, stop := servetest.Start(t, options)
			client := servetest.Connect(t, url, "")
			servetest.CheckUpgraded(t, client, earlier)
			servetest.SendFirst(t, client, later)
			stop()

			url, stop = servetest.Start(t, options)
			client = servetest.Connect(t, url, "")
			servetest.CheckKnown(t, client, later, servetest.Writes(t, client, later))
			servetest.CheckOverlapping(t, url, 6)
			if client.Info.Profiles != "" {
				servetest.CheckLongList(t, url)
			}
			stop()
		}
	})
}

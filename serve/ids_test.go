package serve_test

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"grind/serve"
	"grind/serve/servetest"
	"grind/service/profile"
	"grind/service/receipt"
	"grind/service/store"
)

func TestAKnownIDWithOtherContentIsRefusedAlsoAfterARestart(t *testing.T) {
	for _, designs := range [][]string{nil, {"write-through", "replace", "nested"}} {
		options := serve.Options{Data: t.TempDir(), Designs: designs}
		id := uuid.UUID{1}
		for life := range 2 {
			url, stop := servetest.Start(t, options)
			client := servetest.Connect(t, url, "")
			if life == 0 {
				servetest.SendFirst(t, client, id)
			}
			servetest.CheckKnown(t, client, id, servetest.Writes(t, client, id))
			stop()
		}
	}
}

func TestOfTwoOverlappingVersionsOfAWriteOneLands(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory})
	servetest.CheckOverlapping(t, url, 20)
}

func TestTheSameContentWrittenAnotherWayIsARedelivery(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory})
	for _, c := range []struct{ path, first, old, replacement string }{
		{"/v1/grants", grant, "12:00:00Z", "13:00:00.000+01:00"},
		{"/v1/grants", grant, "0b0e3f1c", "0B0E3F1C"},
		{"/v1/grants", grant, "Andy", `\u0041ndy`},
		{
			"/v1/submissions", strings.Replace(submission, ":5,", `:5,"modifiers":["a","b"],`, 1), `["a","b"]`,
			`["b","a","b"],"accuracy":-0.0`,
		},
		{"/v1/profile/changes", change, ":5", `:5,"pictures":0`},
	} {
		for _, body := range []string{c.first, strings.Replace(c.first, c.old, c.replacement, 1)} {
			if status, text := call(t, url+c.path, body); status != 204 {
				t.Errorf("%s got %d %s", body, status, text)
			}
		}
	}
}

func TestTheTwoConflictsCanBeToldApart(t *testing.T) {
	url, _ := servetest.Start(t, serve.Options{Store: store.Memory, Designs: []string{"nested"}})
	call(t, url+"/v1/grants", grant)
	status, text := call(t, url+"/v1/grants", strings.Replace(grant, ":3,", ":4,", 1))
	if status != 409 || gjson.Get(text, "type").Str != "urn:grind:id-reused" {
		t.Errorf("got %d %s", status, text)
	}

	profiles := servetest.Connect(t, url, "").Profiles()
	list, item := servetest.Item(profile.Magazine, uuid.UUID{})
	item.Data = make([]byte, 1<<20)
	for range 15 {
		item.ID[0]++
		must(t, profiles.Append(t.Context(), list, item))
	}
	item.At++
	if err := profiles.Append(t.Context(), list, item); !errors.Is(err, receipt.ErrIDReused) ||
		errors.Is(err, profile.ErrTooLarge) {
		t.Errorf("a known id got %v", err)
	}
	item.ID[0]++
	if err := profiles.Append(t.Context(), list, item); !errors.Is(err, profile.ErrTooLarge) {
		t.Errorf("a full document gave %v", err)
	}
}

// The archive has a data folder for each design of profiles, as release 0.4.0 left it. It was sent the writes that
// servetest.CheckUpgraded describes, and then 139 more changes.
func TestTheIDsInDataOfFormat1AreKnown(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format-1-0.4.0.zip")
	must(t, err)
	folders := t.TempDir()
	must(t, os.CopyFS(folders, archive))
	must(t, archive.Close())
	for _, design := range []string{"nested", "normalized"} {
		data := filepath.Join(folders, design)
		markerPath := filepath.Join(data, "grind.json")
		oldMarker, err := os.ReadFile(markerPath)
		must(t, err)
		for start, upgrades := range []bool{true, true, false} {
			var said strings.Builder
			url, stop := servetest.Start(t, serve.Options{Data: data, Designs: []string{design}, Log: &said})
			client := servetest.Connect(t, url, "")
			servetest.CheckUpgraded(t, client, uuid.UUID{1})
			if found, err := client.Profiles().Profile(t.Context(), "Andy"); err != nil || found.Battery != 140 {
				t.Errorf("%s has %+v: %v", design, found, err)
			}
			stop()
			if strings.Contains(said.String(), "Upgrading") != upgrades {
				t.Errorf("start %d said %q", start, said.String())
			}
			if start == 0 { // as if the upgrade had been cut short before its last step
				must(t, os.WriteFile(markerPath, oldMarker, 0o600))
			}
		}
	}
}

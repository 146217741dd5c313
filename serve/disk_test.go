package serve_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/uuid"

	"grind/serve"
	"grind/serve/servetest"
	"grind/service/api"
	"grind/service/profile"
)

// fillable is files in memory, some of which can be made to run out of room.
type fillable struct {
	*vfs.MemFS
	// fullUnder is the name of the folders that have no room: "" for all of them, and nil for none.
	fullUnder atomic.Pointer[string]
}

func (fs *fillable) isFull(name string) bool {
	folder := fs.fullUnder.Load()
	return folder != nil && strings.HasSuffix(filepath.Dir(name), *folder)
}

func (fs *fillable) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if fs.isFull(name) {
		return nil, syscall.EDQUOT // unlike ENOSPC, it means the same on every system
	}
	file, err := fs.MemFS.Create(name, category)
	return fillableFile{file, fs, name}, err
}

type fillableFile struct {
	vfs.File
	fs   *fillable
	name string
}

// Write takes a part of the data before it fails, as a real one may.
func (f fillableFile) Write(data []byte) (int, error) {
	if !f.fs.isFull(f.name) {
		return f.File.Write(data)
	}
	n, _ := f.File.Write(data[:min(len(data)/2, 1)])
	return n, syscall.EDQUOT
}

// startFillable gives the disk room again before the test ends, so that nothing is left waiting for it.
func startFillable(t *testing.T, data string, files *vfs.MemFS) (fs *fillable, url string, stop func()) {
	fs = &fillable{MemFS: files}
	url, stop = servetest.Start(t, serve.Options{Data: data, Files: fs})
	t.Cleanup(func() { fs.fullUnder.Store(nil) })
	return fs, url, stop
}

func checkAllAreRefused(t *testing.T, client *api.Client, id uuid.UUID) {
	t.Helper()
	for _, w := range servetest.Writes(t, client, id) {
		if err := w.Send(0); err == nil || !strings.Contains(err.Error(), "503") ||
			!strings.Contains(err.Error(), "the disk is full") {
			t.Errorf("a %s got %v", w.Name, err)
		}
	}
}

// expected returns what a service that met no trouble holds after the writes with some ids.
func expected(t *testing.T, ids ...uuid.UUID) string {
	url, _ := servetest.Start(t, serve.Options{Files: vfs.NewMem()})
	client := servetest.Connect(t, url, "")
	for _, id := range ids {
		servetest.SendFirst(t, client, id)
	}
	return servetest.Everything(t, client, ids[0])
}

func TestAFullDiskGives503UntilItHasRoom(t *testing.T) {
	data := t.TempDir()
	first := uuid.UUID{1}
	second := uuid.UUID{2}
	fs, url, stop := startFillable(t, data, vfs.NewCrashableMem())
	client := servetest.Connect(t, url, "")
	servetest.SendFirst(t, client, first)

	fs.fullUnder.Store(new(""))
	checkAllAreRefused(t, client, second)
	for path, body := range map[string]string{"/healthz": "", "/v1/grants": grant} {
		if answer := request(t, url+path, body); answer.StatusCode != 503 || answer.Header.Get("Retry-After") != "1" {
			t.Errorf("%s gave %s, with %v", path, answer.Status, answer.Header)
		}
	}
	if items, err := client.Profiles().Items(t.Context(),
		profile.List{Kind: profile.Magazine, Player: "Andy", Name: "m"}); len(items) != 1 {
		t.Errorf("a read found %v: %v", items, err)
	}

	fs.fullUnder.Store(nil)
	for status, _ := call(t, url+"/healthz", ""); status != http.StatusOK; status, _ = call(t, url+"/healthz", "") {
		time.Sleep(10 * time.Millisecond)
	}
	servetest.SendFirst(t, client, second)
	crashed := fs.CrashClone(vfs.CrashCloneCfg{})
	stop()

	_, url, _ = startFillable(t, data, crashed)
	if got, want := servetest.Everything(t, servetest.Connect(t, url, ""), first),
		expected(t, first, second); got != want {
		t.Errorf("the service has\n%s\nwant\n%s", got, want)
	}
}

// The logs of the two trees are synced one after the other, so a disk that fills between them keeps half of a play.
func TestARedeliveryCompletesAWriteThatWasStoppedHalfWay(t *testing.T) {
	data, id := t.TempDir(), uuid.UUID{1}
	fs, url, stop := startFillable(t, data, vfs.NewCrashableMem())
	fs.fullUnder.Store(new("state"))
	if err := servetest.Connect(t, url, "").Boards().Submit(t.Context(), servetest.Play(id)); err == nil {
		t.Fatal("the play was acknowledged")
	}
	stop() // which must not wait for room

	_, url, _ = startFillable(t, data, fs.CrashClone(vfs.CrashCloneCfg{}))
	client := servetest.Connect(t, url, "")
	_, logged, err := client.Boards().Submission(t.Context(), id)
	must(t, err)
	if board, err := client.Boards().Page(t.Context(), new(servetest.Play(id)).Board(), 0, 1); !logged ||
		len(board) > 0 || err != nil {
		t.Fatalf("the play should be logged (%t) and not on the board %v: %v", logged, board, err)
	}
	other := servetest.Play(id)
	other.Score++
	if err := client.Boards().Submit(t.Context(), other); err == nil {
		t.Error("another play took the id")
	}
	servetest.SendFirst(t, client, id)
	if got, want := servetest.Everything(t, client, id), expected(t, id); got != want {
		t.Errorf("the service has\n%s\nwant\n%s", got, want)
	}
}

func TestItSaysThatItCannotStartOnAFullDisk(t *testing.T) {
	fs := &fillable{MemFS: vfs.NewMem()}
	fs.fullUnder.Store(new(""))
	defer fs.fullUnder.Store(nil)
	err := serve.Run(t.Context(), serve.Options{Data: t.TempDir(), Listen: "127.0.0.1:0", Files: fs})
	if err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Error(err)
	}
}

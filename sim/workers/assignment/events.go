package assignment

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"grind/input"
)

// mostCarried leaves room for the scenario and any certificates in a Secret, which holds 1 MiB.
const mostCarried = 700 << 10

// packEvents notes where a pod finds each event file, and what that must hold. Unless the pods have the files in a
// folder, they travel with the assignment.
func (a *Assignment) packEvents(paths []string, files map[string][]byte) error {
	var total int64
	for i, file := range paths {
		info, err := os.Stat(file)
		if err != nil {
			return input.Errorf("reading events: %w", err)
		}
		if !info.Mode().IsRegular() {
			return input.Errorf("every worker reads %s, so it must be a plain file, and not a pipe", file)
		}
		if a.Digests[file], err = digestOf(file); err != nil {
			return input.Errorf("reading events: %w", err)
		}
		if a.EventFolder != "" {
			a.Files[file] = path.Join(a.EventFolder, filepath.Base(file))
			continue
		}
		total += info.Size()
		if total > mostCarried {
			return input.Errorf("event files of more than %s in all cannot be sent to the workers: put them in the "+
				"image or on a --worker-volume, and name their folder with --worker-events",
				humanize.IBytes(mostCarried))
		}
		a.Files[file] = fmt.Sprint("events-", i+1)
		if files[a.Files[file]], err = os.ReadFile(file); err != nil {
			return input.Errorf("reading events: %w", err)
		}
	}
	return nil
}

// checkEvents refuses a pod's copy of an event file unless it is the one that the run was started with.
func (a Assignment) checkEvents() error {
	for _, file := range slices.Sorted(maps.Keys(a.Digests)) {
		digest, err := digestOf(a.Files[file])
		if err != nil {
			return input.Errorf("a worker cannot read its copy of %s: %w", file, err)
		}
		if digest != a.Digests[file] {
			return input.Errorf("a worker's %s differs from %s: copy it again", a.Files[file], file)
		}
	}
	return nil
}

func digestOf(file string) (uint64, error) {
	opened, err := os.Open(file)
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, opened)
	return hash.Sum64(), err
}

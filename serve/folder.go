package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"grind/input"
	"grind/units"
)

const (
	markerFile = "grind.json"
	// dataFormat changes with the marker's layout, and with the keys and values that any store holds.
	dataFormat = 2
	// oldestFormat has no receipts. upgrade adds them.
	oldestFormat = 1
)

// marker is the file that says that a folder belongs to the service, and how its rows are to be read.
type marker struct {
	Format int `json:"format"`
	// Store is "embedded", or a server's protocol.
	Store        string `json:"store"`
	XP           string `json:"xp"`
	Leaderboards string `json:"leaderboards"`
	Profiles     string `json:"profiles"`
	Simulation   bool   `json:"simulation"`
	// Grace is the shortest that rollup-safe has had here. Under a longer one, a grant could land behind one of the old
	// cuts without counting as late.
	Grace units.Duration `json:"grace,omitempty"`
	// Namespace is the keyspace or database that the service has made on that server.
	Namespace string `json:"namespace,omitempty"`
}

// adoptMarker returns nil for a folder that is new or empty. It refuses one that is not the service's, and one whose
// rows would be misread. It notes a grace that has become shorter.
func adoptMarker(dir string, wanted marker) (*marker, error) {
	text, err := os.ReadFile(filepath.Join(dir, markerFile))
	if errors.Is(err, fs.ErrNotExist) {
		files, _ := os.ReadDir(dir) // there may be no folder yet
		// A volume begins with the one, and a crash may leave the other.
		if slices.ContainsFunc(files, func(f fs.DirEntry) bool {
			return f.Name() != "lost+found" && f.Name() != markerFile+".new"
		}) {
			return nil, input.Errorf("%s holds files that grind did not make: choose a new or an empty folder with "+
				"--data", dir)
		}
		return nil, nil
	} else if err != nil {
		return nil, input.Errorf("--data: %w", err)
	}
	var found marker
	if err := json.Unmarshal(text, &found); err != nil || found.Format < oldestFormat || found.Format > dataFormat {
		return nil, input.Errorf("%s is damaged, or from a newer grind", filepath.Join(dir, markerFile))
	}
	asked := wanted.Grace
	wanted.Format = found.Format
	wanted.Namespace = found.Namespace
	wanted.Grace = found.Grace
	switch {
	case found != wanted:
		return nil, input.Errorf("%s was written with %s: start it so again, or choose another folder with --data", dir,
			found.flags())
	case asked > found.Grace:
		return nil, input.Errorf("%s has rollups that were made with --grace %s, and a longer one could lose XP. "+
			"Keep to that: a grant that is later still costs a marker, but is never lost", dir, found.Grace)
	case asked < found.Grace:
		found.Grace = asked
		return &found, writeMarker(dir, found)
	}
	return &found, nil
}

func (m marker) flags() string {
	text := fmt.Sprintf("the %s store and --design %s,%s", m.Store, m.XP, m.Leaderboards)
	if m.Profiles != "" {
		text += "," + m.Profiles
	}
	if m.Simulation {
		return text + " --simulation"
	}
	return text + ", without --simulation"
}

// writeMarker leaves a whole one or none, whenever the machine may stop.
func writeMarker(dir string, m marker) error {
	text, err := json.MarshalIndent(m, "", "  ")
	err = errors.Join(err, os.MkdirAll(dir, 0o700))
	if err != nil {
		return input.Errorf("--data: %w", err)
	}
	path := filepath.Join(dir, markerFile)
	file, err := os.Create(path + ".new")
	if err != nil {
		return input.Errorf("--data: %w", err)
	}
	_, err = file.Write(append(text, '\n'))
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

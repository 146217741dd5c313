// Package k6 writes traffic out for stock k6 to play against a service. The script is the same every time,
// and holds no word of the user's: all that varies is in two files of data.
package k6

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"grind/input"
)

//go:embed script.js
var script []byte

// The files of an export.
const (
	ScriptFile     = "script.js"
	planFile       = "plan.json"
	deliveriesFile = "deliveries.jsonl"
)

// MostBytes bounds the data, which k6 holds in memory several times over while it starts.
const MostBytes = 512 << 20

// Plan is how the script is to pace its data.
type Plan struct {
	URL  string `json:"url"`
	Rate int64  `json:"rate"` // requests a second, before any ramp or spike
	// Served is set if the service is `grind serve`, which the script greets and may send a token.
	Served bool `json:"served"`
	// Variables is those that the requests take from k6's environment.
	Variables []string `json:"variables,omitempty"`
	// Write works these out.
	Deliveries int64   `json:"deliveries"`
	Stages     []Stage `json:"stages"`
	Seconds    int64   `json:"seconds"`
	Users      int64   `json:"users"`
}

// Write makes the three files, of which none may exist. traffic passes on the requests of each delivery, of which about
// so many are expected. If it fails, it leaves none of the files behind.
func Write(
	dir string, plan *Plan, pace Pace, expected int64, traffic func(delivery func(Delivery) error) error,
) (err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return input.Errorf("--out: %w", err)
	}
	files := map[string]*os.File{}
	defer func() {
		for _, file := range files {
			err = errors.Join(err, file.Close())
		}
		for _, file := range files {
			if err != nil {
				err = errors.Join(err, os.Remove(file.Name()))
			}
		}
	}()
	for _, name := range []string{ScriptFile, planFile, deliveriesFile} {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return input.Errorf("%s already exists: choose another --out", filepath.Join(dir, name))
		} else if err != nil {
			return input.Errorf("--out: %w", err)
		}
		files[name] = file
	}

	const sample = 1000
	data := bufio.NewWriter(files[deliveriesFile])
	bytes := int64(0)
	err = traffic(func(d Delivery) error {
		line, err := json.Marshal(d)
		plan.Deliveries++
		bytes += int64(len(line))
		if size := max(bytes, bytes/plan.Deliveries*expected); bytes > MostBytes ||
			plan.Deliveries == sample && size > MostBytes {
			return input.Errorf("the export would be about %s, and k6 holds it in memory: the limit is %s. "+
				"Play fewer players or weeks",
				humanize.IBytes(uint64(size)), humanize.IBytes(MostBytes))
		}
		_, writeErr := data.Write(append(line, '\n'))
		return errors.Join(err, writeErr)
	})
	if err != nil {
		return err
	}
	if err := pace.schedule(plan); err != nil {
		return err
	}
	_, err = files[ScriptFile].Write(script)
	return errors.Join(err, data.Flush(), json.NewEncoder(files[planFile]).Encode(plan))
}

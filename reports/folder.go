package reports

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"grind/input"
	"grind/reports/plan"
	"grind/reports/result"
)

// The files of a result folder.
const (
	ResultFile = result.File
	ReportFile = "report.html"
)

// Folder is where a run's files go.
type Folder struct {
	Path      string
	Overwrite bool
}

// Check finds out, before a long run, that its result could not be saved. It leaves nothing behind.
func (f Folder) Check() error { return f.check(ResultFile, ReportFile) }

func (f Folder) check(names ...string) error {
	for _, name := range names {
		path := filepath.Join(f.Path, name)
		if _, err := os.Lstat(path); err == nil && !f.Overwrite {
			return input.Errorf("%s is from an earlier run: choose another --out, or pass --overwrite", path)
		}
	}
	existing := f.Path
	for isMissing(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	probe, err := os.CreateTemp(existing, ".grind-")
	if err != nil {
		return input.Errorf("cannot write results to %s: %w", f.Path, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Save writes result.json and report.html, and returns the folder that holds them. If another run has used the
// folder in the meantime, they go into a new one inside it.
func (f Folder) Save(r *result.Result) (string, error) {
	var data, page bytes.Buffer
	if err := errors.Join(writeJSON(&data, r), os.MkdirAll(f.Path, 0o755)); err != nil {
		return "", fmt.Errorf("saving the result: %w", err)
	}
	err := f.write(ResultFile, data.Bytes())
	if errors.Is(err, fs.ErrExist) {
		f.Path, err = os.MkdirTemp(f.Path, "run-")
		if err == nil {
			err = f.write(ResultFile, data.Bytes())
		}
	}
	if err == nil {
		err = HTML(&page, r)
	}
	if err == nil {
		err = f.write(ReportFile, page.Bytes())
	}
	return f.Path, err
}

// SavePlan writes plan.json and plan.html, and returns the page's path.
func (f Folder) SavePlan(p *plan.Plan) (string, error) {
	const dataFile, pageFile = "plan.json", "plan.html"
	var data, page bytes.Buffer
	document, err := PlanDocument(p)
	if err := cmp.Or(err, f.check(dataFile, pageFile)); err != nil {
		return "", err
	}
	if err := errors.Join(writeJSON(&data, p), document.HTML(&page), os.MkdirAll(f.Path, 0o755)); err != nil {
		return "", fmt.Errorf("saving the plan: %w", err)
	}
	return filepath.Join(f.Path, pageFile), errors.Join(f.write(dataFile, data.Bytes()),
		f.write(pageFile, page.Bytes()))
}

func writeJSON[Data result.Result | plan.Plan](out io.Writer, data *Data) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(data)
}

func (f Folder) write(name string, content []byte) error {
	ifExists := os.O_EXCL
	if f.Overwrite {
		ifExists = os.O_TRUNC
	}
	file, err := os.OpenFile(filepath.Join(f.Path, name), os.O_WRONLY|os.O_CREATE|ifExists, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

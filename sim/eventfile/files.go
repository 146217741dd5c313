package eventfile

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"grind/input"
)

// Describe names some event files in a few words.
func Describe(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
}

// Size adds up the files' bytes. It refuses a file that is missing, or is given twice.
func Size(paths []string) (bytes int64, _ error) {
	infos, err := stat(paths)
	for _, info := range infos {
		bytes += info.Size()
	}
	return bytes, err
}

func stat(paths []string) (infos []os.FileInfo, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, input.Errorf("reading events: %w", err)
		}
		if same := slices.IndexFunc(infos, func(earlier os.FileInfo) bool {
			return os.SameFile(earlier, info)
		}); same >= 0 {
			return nil, input.Errorf("%s and %s are the same file, whose events would be played twice: name it once",
				paths[same], path)
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// canReread is false if any of the files is a pipe.
func canReread(paths []string) bool {
	infos, err := stat(paths)
	return err == nil && !slices.ContainsFunc(infos, func(info os.FileInfo) bool { return !info.Mode().IsRegular() })
}

// withFile lends read an open file.
func withFile(ctx context.Context, path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return input.Errorf("reading events: %w", err)
	}
	defer file.Close()
	// A pipe that has nothing to say must not outlast an interrupt.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	return read(file)
}

// A part is one of the files that are read together. A record has one line number, which runs on from file to file.
type part struct {
	path        string
	linesBefore int
	events      int64
	defaulted   []int64 // by column: how many of the events have no value there
}

// lacks reports whether a column has a value on none of the file's lines.
func (p *part) lacks(column int) bool { return p.events > 0 && p.defaulted[column] == p.events }

type parts []*part

// locate returns the file that has a record's line, and the line's number there.
func (all parts) locate(line int) (path string, lineInFile int) {
	found := all[0]
	for _, p := range all {
		if p.linesBefore < line {
			found = p
		}
	}
	return found.path, line - found.linesBefore
}

// name words a record's line, with its file only if there are several.
func (all parts) name(line int) string {
	path, lineInFile := all.locate(line)
	if len(all) == 1 {
		return fmt.Sprint("line ", lineInFile)
	}
	return fmt.Sprintf("line %d of %s", lineInFile, path)
}

// where returns the paths of the files that something is true of.
func (all parts) where(isTrue func(*part) bool) (paths []string) {
	for _, p := range all {
		if isTrue(p) {
			paths = append(paths, p.path)
		}
	}
	return paths
}

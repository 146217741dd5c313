package boardsim

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"sort"

	"grind/input"
	"grind/units"
)

const (
	// mostBytesInMemory is the size up to which the plays need no file.
	mostBytesInMemory = 32 << 20
	// playsInChunk is how many are read or written at a time.
	playsInChunk = 2048
)

// playFile holds every delivery, one board after another. Goroutines may use it at once, so long as none reads what
// another is writing.
type playFile struct {
	bytes interface {
		io.ReaderAt
		io.WriterAt
	}
	onDisk *os.File // nil if the bytes are in memory
	// starts has the position of each board's first play, and then the number of plays.
	starts []int64
}

// newPlayFile makes room for the plays of some boards: in memory up to a size, and otherwise in a folder.
func newPlayFile(boards []boardSize, mostInMemory int64, dir string) (*playFile, error) {
	f := &playFile{starts: make([]int64, len(boards)+1)}
	for board, size := range boards {
		f.starts[board+1] = f.starts[board] + size.plays
	}
	if size := playBytes * f.starts[len(boards)]; size <= mostInMemory {
		f.bytes = make(byteFile, size)
		return f, nil
	}
	file, err := os.CreateTemp(dir, "grind-plays-")
	if err != nil {
		return nil, input.Errorf("making a file to sort the plays in: %w; choose another place with --scratch", err)
	}
	f.bytes, f.onDisk = file, file
	return f, nil
}

// close removes the file, if there is one.
func (f *playFile) close() error {
	if f.onDisk == nil {
		return nil
	}
	return errors.Join(f.onDisk.Close(), os.Remove(f.onDisk.Name()))
}

// write puts encoded plays at a position.
func (f *playFile) write(position int64, encoded []byte) error {
	if _, err := f.bytes.WriteAt(encoded, position*playBytes); err != nil {
		return fmt.Errorf("sorting the plays by board: %w; choose another place with --scratch", err)
	}
	return nil
}

func (f *playFile) read(position int64, into []byte) error {
	if _, err := f.bytes.ReadAt(into, position*playBytes); err != nil {
		return fmt.Errorf("reading the sorted plays: %w", err)
	}
	return nil
}

// sort puts one board's plays in order of delivery.
func (f *playFile) sort(board int) error {
	position := f.starts[board]
	plays := make([]play, 0, f.starts[board+1]-position)
	for p, err := range f.all(board) {
		if err != nil {
			return err
		}
		plays = append(plays, p)
	}
	slices.SortFunc(plays, comparePlays)
	var encoded []byte
	for chunk := range slices.Chunk(plays, playsInChunk) {
		encoded = encoded[:0]
		for i := range chunk {
			encoded = chunk[i].appendTo(encoded)
		}
		if err := f.write(position, encoded); err != nil {
			return err
		}
		position += int64(len(chunk))
	}
	return nil
}

// all yields every play of a board.
func (f *playFile) all(board int) iter.Seq2[play, error] {
	return f.between(board, units.Beginning, units.Forever)
}

// between yields a board's plays with from <= at < until, in order of delivery. An error comes last.
func (f *playFile) between(board int, from, until units.Time) iter.Seq2[play, error] {
	return func(yield func(play, error) bool) {
		position, err := f.seek(board, from)
		end := f.starts[board+1]
		buffer := make([]byte, playBytes*min(end-position, playsInChunk))
		for ; position < end && err == nil; position += playsInChunk {
			chunk := buffer[:playBytes*min(end-position, playsInChunk)]
			err = f.read(position, chunk)
			for ; len(chunk) > 0 && err == nil; chunk = chunk[playBytes:] {
				if p := decodePlay(chunk); p.at >= until || !yield(p, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(play{}, err)
		}
	}
}

// seek returns the position of a board's first play that is delivered at or after some time.
func (f *playFile) seek(board int, from units.Time) (position int64, err error) {
	first := f.starts[board]
	if from == units.Beginning {
		return first, nil
	}
	encoded := make([]byte, playBytes)
	earlier := sort.Search(int(f.starts[board+1]-first), func(i int) bool {
		if err == nil {
			err = f.read(first+int64(i), encoded)
		}
		return err != nil || decodePlay(encoded).at >= from
	})
	return first + int64(earlier), err
}

// byteFile is a file in memory, whose size is fixed.
type byteFile []byte

func (b byteFile) ReadAt(into []byte, offset int64) (int, error)  { return copy(into, b[offset:]), nil }
func (b byteFile) WriteAt(from []byte, offset int64) (int, error) { return copy(b[offset:], from), nil }

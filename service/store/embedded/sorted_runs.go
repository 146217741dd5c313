package embedded

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
)

// runBufferBytes is how much of a run is read or written at a time.
const runBufferBytes = 64 << 10

// sortedRuns sorts more rows than fit in memory. It keeps sorted runs of them in one temporary file, and merges those.
// A row there is the lengths of its key and its value, in four bytes each, and then both.
type sortedRuns struct {
	file    *os.File
	ends    []int64 // of each run
	readErr error
}

func (s *sortedRuns) isEmpty() bool { return s.file == nil }

// add appends a run, whose rows are in order.
func (s *sortedRuns) add(dir string, rows iter.Seq2[[]byte, []byte]) (err error) {
	if s.file == nil {
		s.file, err = os.CreateTemp(dir, "runs-")
		if err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(s.file, runBufferBytes)
	var row []byte
	for key, value := range rows {
		row = binary.LittleEndian.AppendUint32(row[:0], uint32(len(key)))
		row = binary.LittleEndian.AppendUint32(row, uint32(len(value)))
		row = append(append(row, key...), value...)
		_, _ = out.Write(row) // Flush returns the first error
	}
	if err := out.Flush(); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.ends = append(s.ends, end)
	return err
}

// merged lends the rows of all the runs, in order. If it cannot read them it stops early, and close says why.
func (s *sortedRuns) merged() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var runs runHeap
		var start int64
		for _, end := range s.ends {
			r := &runReader{in: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), runBufferBytes)}
			if s.advance(r) {
				heap.Push(&runs, r)
			}
			start = end
		}
		for len(runs) > 0 && s.readErr == nil && yield(runs[0].key, runs[0].value) {
			if s.advance(runs[0]) {
				heap.Fix(&runs, 0)
			} else {
				heap.Pop(&runs)
			}
		}
	}
}

// advance reports whether a run has another row.
func (s *sortedRuns) advance(r *runReader) bool {
	err := r.next()
	if err != nil && !errors.Is(err, io.EOF) {
		s.readErr = err
	}
	return err == nil
}

// close removes the file.
func (s *sortedRuns) close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.readErr, s.file.Close(), os.Remove(s.file.Name()))
}

// runReader is at one row of a run.
type runReader struct {
	in         *bufio.Reader
	lengths    [8]byte
	key, value []byte
}

func (r *runReader) next() error {
	if _, err := io.ReadFull(r.in, r.lengths[:]); err != nil {
		return err
	}
	keyBytes := int(binary.LittleEndian.Uint32(r.lengths[:]))
	rowBytes := keyBytes + int(binary.LittleEndian.Uint32(r.lengths[4:]))
	row := slices.Grow(r.key[:0], rowBytes)[:rowBytes]
	r.key, r.value = row[:keyBytes], row[keyBytes:]
	_, err := io.ReadFull(r.in, row)
	return err
}

// runHeap implements heap.Interface, with the lowest key on top.
type runHeap []*runReader

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return bytes.Compare(h[i].key, h[j].key) < 0 }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)        { *h = append(*h, r.(*runReader)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

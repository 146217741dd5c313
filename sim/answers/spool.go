package answers

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"
)

// A spool fills one block at a time, and only so many full ones may wait for the disk.
const blockBytes, blocksWaiting = 1 << 20, 16

// spool holds encoded records in the order of their arrival. It makes a file only once they fill a block, and writes
// to it on a goroutine of its own, so that no timed operation waits for the disk.
type spool struct {
	mu             sync.Mutex
	block          []byte
	records, bytes int64

	full    chan []byte
	written sync.WaitGroup
	// Only the writing goroutine uses these, until it ends.
	file *os.File
	err  error
}

func newSpool(scratch string) *spool {
	s := &spool{full: make(chan []byte, blocksWaiting)}
	s.written.Go(func() {
		for block := range s.full {
			if s.file == nil && s.err == nil {
				s.file, s.err = os.CreateTemp(scratch, "grind-answers-")
			}
			if s.err == nil {
				_, s.err = s.file.Write(block)
			}
		}
	})
	return s
}

func (s *spool) add(record []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records++
	s.bytes += int64(len(record))
	s.block = append(binary.AppendUvarint(s.block, uint64(len(record))), record...)
	if len(s.block) >= blockBytes {
		s.full <- s.block
		s.block = make([]byte, 0, blockBytes+blockBytes/8)
	}
}

// finish follows the last add.
func (s *spool) finish() {
	close(s.full)
	s.written.Wait()
}

// each passes on every record of a finished spool, in a slice of its own.
func (s *spool) each(visit func(record []byte) error) error {
	if s.err != nil {
		return s.err
	}
	var all io.Reader = bytes.NewReader(s.block)
	if s.file != nil {
		all = io.MultiReader(io.NewSectionReader(s.file, 0, 1<<62), all)
	}
	in := bufio.NewReaderSize(all, 64<<10)
	for range s.records {
		size, err := binary.ReadUvarint(in)
		if err != nil {
			return err
		}
		record := make([]byte, size)
		if _, err := io.ReadFull(in, record); err != nil {
			return err
		}
		if err := visit(record); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes a finished spool's file.
func (s *spool) remove() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}

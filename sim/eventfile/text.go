package eventfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"grind/input"
)

const (
	maxLineBytes = 1 << 20
	headBytes    = 64 << 10 // how much of a file is looked at to learn its layout
)

var errLongLine = errors.New("the line is longer than 1 MiB, or a quote is never closed")

// openRows learns a file's format from its first bytes. It calls headerless for a CSV file without a header.
func (t *table) openRows(path string, file io.Reader, headerless func()) (rows, error) {
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text := bufio.NewReaderSize(&lineFeeds{source: decoded}, headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, input.Errorf("reading %s: %w", path, err)
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0:
		return nil, input.Errorf("%s: the file is empty", path)
	case bytes.IndexByte(start, 0) >= 0:
		return nil, input.Errorf("%s: this is not text: unpack it, or save it as CSV in UTF-8", path)
	case start[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(start[1:]), []byte("{")):
		return nil, input.Errorf("%s: this is one JSON array; write one object a line, as `jq -c '.[]'` does", path)
	case start[0] == '{':
		return newJSONRows(path, text), nil
	}
	lines, err := t.newCSVRows(path, text, head, headerless)
	if err != nil && bytes.Contains(head, []byte("\n{\"")) { // JSON Lines under a comment: it words that mistake better
		return newJSONRows(path, text), nil
	}
	return lines, err
}

// lineFeeds turns CR and CR LF into LF.
type lineFeeds struct {
	source  io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !l.afterCR:
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}

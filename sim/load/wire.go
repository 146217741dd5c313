package load

import (
	"errors"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"grind/sim/wire"
)

// sentTally is a Tally on its way to another process.
type sentTally struct {
	Histograms [][]byte
	Counts     []int64
	Errors     [kinds]string
	Silences   []Stall
}

func (t *Tally) counts() []*int64 {
	all := []*int64{&t.Unsent, &t.workers}
	for kind := range t.Kinds {
		k := &t.Kinds[kind]
		all = append(all, &k.Count, &k.Errors, &k.Timeouts)
	}
	for _, d := range []*time.Duration{&t.Planned, &t.Overrun, &t.usual, &t.held, &t.serving} {
		all = append(all, (*int64)(d))
	}
	return all
}

// GobEncode keeps every sample.
func (t *Tally) GobEncode() ([]byte, error) {
	sent := sentTally{Silences: t.silences}
	histograms, counts := t.histograms(), t.counts()
	for _, h := range histograms {
		text, err := (*h).Encode(hdrhistogram.V2CompressedEncodingCookieBase)
		if err != nil {
			return nil, err
		}
		sent.Histograms = append(sent.Histograms, text)
	}
	for _, count := range counts {
		sent.Counts = append(sent.Counts, *count)
	}
	for kind, timings := range t.Kinds {
		if timings.FirstError != nil {
			sent.Errors[kind] = timings.FirstError.Error()
		}
	}
	return wire.Encode(sent)
}

// GobDecode reads what the same version of grind has encoded.
func (t *Tally) GobDecode(text []byte) error {
	var sent sentTally
	err := wire.Decode(text, &sent)
	histograms, counts := t.histograms(), t.counts()
	for i := 0; i < len(sent.Histograms) && err == nil; i++ {
		*histograms[i], err = hdrhistogram.Decode(sent.Histograms[i])
	}
	for i, count := range sent.Counts {
		*counts[i] = count
	}
	for kind, words := range sent.Errors {
		if words != "" {
			t.Kinds[kind].FirstError = errors.New(words)
		}
	}
	t.silences = sent.Silences
	return err
}

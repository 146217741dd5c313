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
	Began      time.Time
}

func (t *Tally) parts() (histograms []**hdrhistogram.Histogram, counts []*int64) {
	for kind := range t.Kinds {
		k := &t.Kinds[kind]
		histograms, counts = append(histograms, &k.Latency, &k.Service, &k.Failures), append(counts, &k.Count, &k.Errors, &k.Timeouts)
	}
	for _, d := range t.durations() {
		counts = append(counts, (*int64)(d))
	}
	return append(histograms, &t.Lateness), append(counts, &t.Unsent)
}

// GobEncode keeps every sample.
func (t *Tally) GobEncode() ([]byte, error) {
	sent := sentTally{Began: t.Began}
	histograms, counts := t.parts()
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
	histograms, counts := t.parts()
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
	t.Began = sent.Began
	return err
}

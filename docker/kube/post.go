package kube

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"time"

	"grind/input"
)

// post is a worker's ConfigMap. Only that worker writes to it, by merging in what is not empty.
type post struct {
	Data struct {
		// Pod has claimed this number.
		Pod string `json:"pod,omitempty"`
		// Meeting counts those that the worker has come to. The first worker's counts those that are over.
		Meeting int    `json:"meeting,omitempty,string"`
		About   string `json:"about,omitempty"`
		// Log is the last of what the first worker has printed, which is LogBytes in all.
		Log      string `json:"log,omitempty"`
		LogBytes int    `json:"log-bytes,omitempty,string"`

		Failure  string    `json:"failure,omitempty"`
		FailedAt time.Time `json:"failed-at,omitzero"`
		BadInput bool      `json:"bad-input,omitempty,string"`
		// Left is what a worker knows to be on the servers.
		Left string `json:"left,omitempty"`
	} `json:"data"`
	Binary struct {
		Message []byte `json:"message,omitempty"`
	} `json:"binaryData"`
}

// The values of Left.
const (
	unknown   = "unknown" // until it has tried to clean up
	nothing   = "nothing"
	something = "something"
)

// largestMessage leaves room for the rest of a ConfigMap, which holds 1 MiB.
const largestMessage = 1000 << 10

func (p *post) carry(message []byte) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(message) // a buffer never fails
	_ = packer.Close()
	p.Binary.Message = packed.Bytes()
	if packed.Len() > largestMessage {
		return errors.New("a worker's figures are too large for a ConfigMap: run fewer variants or ages")
	}
	return nil
}

func (p *post) message() ([]byte, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(p.Binary.Message))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacker)
}

func (p *post) failure() error {
	if p.Data.BadInput {
		return input.Errorf("%s", p.Data.Failure)
	}
	return errors.New(p.Data.Failure)
}

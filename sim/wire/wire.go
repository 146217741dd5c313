// Package wire turns a message into bytes, for another process of the same version of grind.
package wire

import (
	"bytes"
	"encoding/gob"
)

// Encode keeps exported fields only.
func Encode[Message any](message Message) ([]byte, error) {
	var text bytes.Buffer
	err := gob.NewEncoder(&text).Encode(message)
	return text.Bytes(), err
}

// Decode reads what Encode has written.
func Decode[Message any](text []byte, message *Message) error {
	return gob.NewDecoder(bytes.NewReader(text)).Decode(message)
}

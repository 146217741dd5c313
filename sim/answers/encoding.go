package answers

import "encoding/binary"

// AppendNumbers appends some numbers, for a Decoder to read one by one.
func AppendNumbers(record []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		record = binary.AppendVarint(record, number)
	}
	return record
}

// AppendText appends a text with its length.
func AppendText(record []byte, text string) []byte {
	return append(AppendNumbers(record, int64(len(text))), text...)
}

// Decoder is what is left to read of a record. Records never leave the process that wrote them, so it checks nothing.
type Decoder []byte

// Number reads one of AppendNumbers' numbers.
func (d *Decoder) Number() int64 {
	number, size := binary.Varint(*d)
	d.take(size)
	return number
}

// Text reads what AppendText appended.
func (d *Decoder) Text() string { return string(d.take(int(d.Number()))) }

func (d *Decoder) take(size int) []byte {
	taken := (*d)[:size]
	*d = (*d)[size:]
	return taken
}

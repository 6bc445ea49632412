package filetext

import "bytes"

// Legible returns a text as an editor shows it: without the NUL bytes of UTF-16 that has no byte-order mark,
// and with plain spaces for no-break ones. It serves to tell what a file that does not parse was meant to be.
func Legible(text []byte) []byte {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	if bytes.Contains(text, []byte("\u00a0")) {
		text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	}
	return text
}

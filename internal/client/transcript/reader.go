package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// maxRecord bounds memory. A longer record is an image or a huge tool result.
const maxRecord = 4 << 20

// ErrTooLong is yielded in the place of a line that [Reader.Records] skips. The lines after it still follow.
var ErrTooLong = errors.New("the record is too long")

// Reader streams transcripts through one buffer. The zero Reader is ready to use.
type Reader struct{ buffer *bufio.Reader }

// Records yields each line of r that is not blank, for [Decode]. The bytes are valid only until the next line is read.
// Any error but [ErrTooLong] ends the sequence. A session that is still running may leave half a record on the last
// line.
func (t *Reader) Records(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if t.buffer == nil {
			t.buffer = bufio.NewReaderSize(nil, maxRecord)
		}
		t.buffer.Reset(r)

		for {
			line, err := t.buffer.ReadSlice('\n')

			// A line that overflows the buffer is read to its end and dropped.
			var skipped error
			for errors.Is(err, bufio.ErrBufferFull) {
				line = nil
				skipped = ErrTooLong
				_, err = t.buffer.ReadSlice('\n')
			}

			line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
			if (len(line) > 0 || skipped != nil) && !yield(line, skipped) {
				return
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

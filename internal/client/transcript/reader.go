package transcript

import (
	"io"
	"iter"

	"sentinela/internal/sys/jsonl"
)

// MaxRecord is the length of the longest line that is read. A longer record is an image or a huge tool result.
const MaxRecord = 4 << 20

// Reader streams transcripts.
type Reader struct{}

// Records yields the [jsonl.Lines] of a transcript, for [Decode]. A session that is still running may leave half a
// record on the last line.
func (Reader) Records(r io.Reader) iter.Seq2[[]byte, error] { return jsonl.Lines(r, MaxRecord) }

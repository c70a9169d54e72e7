package shellwords

import (
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxText is the length in bytes of the longest text that is parsed.
const MaxText = 4 << 20

const (
	maxFrames     = 2_000    // of the parser's stack, which allows some hundreds of nested brackets
	maxTreeMemory = 48 << 20 // what the parser may allocate for one text
	maxTreeDepth  = 10_000   // two levels for each command of a chain
	maxTreeNodes  = 200_000  // two for each plain word
	checkInterval = 32 << 10 // of text; an ordinary command ends before the first check
)

// frugalReader stops the parser before its tree exhausts the memory. Length does not tell: a here-document
// costs its own size, and a line of short words a hundred times that.
type frugalReader struct {
	io.Reader
	unchecked int    // bytes read since the last check
	baseline  uint64 // what the process had allocated at the first
}

func (r *frugalReader) Read(p []byte) (int, error) {
	if r.unchecked >= checkInterval {
		r.unchecked = 0

		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		if r.baseline == 0 {
			r.baseline = stats.TotalAlloc
		}
		if stats.TotalAlloc-r.baseline > maxTreeMemory {
			return 0, ErrPastLimits
		}
	}

	n, err := r.Reader.Read(p)
	r.unchecked += n
	return n, err
}

// treeIsTooLarge reports whether a walk could not afford the tree. The parser reads a && b && c without recursion, but
// into a tree that is as deep as the chain is long.
func treeIsTooLarge(file *syntax.File) (tooLarge bool) {
	var depth, nodes int
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}

		nodes++
		tooLarge = tooLarge || depth >= maxTreeDepth || nodes > maxTreeNodes
		if !tooLarge {
			depth++
		}
		return !tooLarge
	})
	return tooLarge
}

// shallowReader stops the parser, which has no limit of its own, before its recursion exhausts the stack.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if r.Len() == 0 {
		return 0, io.EOF
	}
	if int64(r.Len()) < r.Size() && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, ErrPastLimits
	}
	return r.Reader.Read(p)
}

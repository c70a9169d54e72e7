package shellwords

import (
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxText is the length in bytes of the longest text that is parsed.
const MaxText = 4 << 20

const (
	maxFrames     = 2_000    // This limits the parser's stack, and allows some hundreds of nested brackets.
	maxTreeMemory = 48 << 20 // The parser may allocate this many bytes for one text.
	maxTreeDepth  = 10_000   // Each command of a chain takes two levels.
	maxTreeNodes  = 200_000  // Each plain word takes two nodes.
	checkInterval = 32 << 10 // Memory is checked after this many bytes, which an ordinary command never reaches.
)

// limitingReader stops the parser, which has no limits of its own, before its recursion exhausts the stack or its tree
// the memory. The length of the text is no guide: a here-document costs its own size, and a line of short words a
// hundred times that.
type limitingReader struct {
	*strings.Reader
	unchecked int    // This counts the bytes read since the last check.
	baseline  uint64 // This is what the process had allocated at the first check.
}

func (r *limitingReader) Read(p []byte) (int, error) {
	// The parser reads from deep inside its recursion, so this stack is as deep as the nesting. The first read comes
	// before any nesting, and is not checked.
	isMidway := r.Len() > 0 && int64(r.Len()) < r.Size()
	if isMidway && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, ErrTooComplex
	}

	if r.unchecked >= checkInterval {
		r.unchecked = 0

		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		if r.baseline == 0 {
			r.baseline = stats.TotalAlloc
		}
		if stats.TotalAlloc-r.baseline > maxTreeMemory {
			return 0, ErrTooComplex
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

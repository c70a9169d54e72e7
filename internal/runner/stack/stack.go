// Package stack grows the main goroutine's stack once, while the stack is still shallow.
//
// To grow a stack, the runtime looks up every frame on it. Growth deep inside a library would therefore page in more of
// the program's tables, which costs a hook call several percent in all. The package imports nothing, so that it is
// initialised before those libraries. Import it for its side effect.
package stack

func init() { grow(0) }

//go:noinline
func grow(depth int) byte {
	if depth == 0 {
		return 0 // The frame is reserved on entry, and need not be touched.
	}
	var frame [40 << 10]byte
	return frame[depth]
}

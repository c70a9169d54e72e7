package proc

// keptBytes is how much a [boundedBuffer] keeps of the start of the output, and the least that it keeps of the end.
const keptBytes = 256 << 10

// boundedBuffer is a writer that keeps the start and the end of any amount of output, and drops the middle.
type boundedBuffer struct{ head, tail []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	n := min(len(p), keptBytes-len(b.head))
	b.head = append(b.head, p[:n]...)
	b.tail = append(b.tail, p[n:]...)
	// The tail may grow to twice its size, so that it is not moved on every write.
	if len(b.tail) > 2*keptBytes {
		b.tail = b.tail[:copy(b.tail, b.tail[len(b.tail)-keptBytes:])]
	}
	return len(p), nil
}

func (b *boundedBuffer) String() string { return string(b.head) + string(b.tail) }

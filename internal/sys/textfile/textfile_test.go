package textfile

import (
	"strings"
	"testing"

	"sentinela/internal/sys/scratch"
)

func TestEncodings(t *testing.T) {
	p := scratch.New(t)
	for saved, decoded := range map[string]string{
		"é":                "é",
		bom + "é":          bom + "é",
		"\xff\xfe\xe9\x00": "é",
		"\xfe\xff\x00\xe9": "é",
	} {
		p.Write("file", saved)
		scratch.Equal(t, "Decode", Decode([]byte(saved)), decoded)
		scratch.Equal(t, "Read", Read(p.Dir, "file"), "é")
	}
}

func TestReadBytesRefuses(t *testing.T) {
	p := scratch.New(t)
	p.Write("huge", strings.Repeat(" ", MaxSize+1))
	for name, want := range map[string]string{"huge": "too large", ".git": "not a regular file"} {
		if _, err := ReadBytes(p.Path(name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

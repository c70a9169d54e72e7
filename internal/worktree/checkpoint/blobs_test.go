package checkpoint

import (
	"io"
	"testing"

	"sentinela/internal/sys/scratch"
)

func TestARestoreRemovesWhatAKilledOneLeft(t *testing.T) {
	p := scratch.New(t)
	saved := take(p, "my notes", 0, false)
	p.Write(".sentinela-restore-"+sumOnDisk(p.Path("notes")), "my no")
	p.Sh("rm notes")

	_, _, err := Restore(saved, Request{})
	scratch.Equal(t, "restoring", err, nil)
	scratch.Equal(t, "the project", p.Sh("ls -A; cat notes"), ".git\nnotes\nmy notes")
}

// On Windows, a database that is in use can be opened but not read.
func TestAFileThatCannotBeReadToItsEndIsLeftOut(t *testing.T) {
	p := scratch.New(t)
	p.Write("notes", "my notes")
	project := Open(p.Dir)
	scratch.Equal(t, "preparing", project.prepare(), nil)

	for _, read := range []digest{sumOf, project.saveBlob} {
		failing := digest(func(content io.Reader) (string, error) {
			_ = content.(io.Closer).Close()
			return read(content)
		})
		sum, err := failing.ofFile(p.Path("notes"))
		scratch.Equal(t, "the sum", sum, "")
		scratch.Equal(t, "the error", err, nil)
	}
}

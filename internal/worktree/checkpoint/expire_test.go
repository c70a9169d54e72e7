package checkpoint

import (
	"strings"
	"testing"
	"time"

	"sentinela/internal/sys/scratch"
)

// take saves the project with one file that has the given content, and makes the checkpoint look older by age.
func take(p *scratch.Project, content string, age time.Duration, holdsLosses bool) *Checkpoint {
	p.Helper()
	p.Write("notes", content)
	project := Open(p.Dir)
	taken, _, err := project.Take(Options{Trigger: BeforeCall})
	if err != nil {
		p.Fatal(err)
	}

	taken.Time = taken.Time.Add(-age)
	if holdsLosses {
		taken.Taken = &Taken{Files: taken.Files, HoldsLosses: true}
	}
	scratch.Equal(p, "writing the record", project.write(taken), nil)
	return taken
}

func storedText(p *scratch.Project) string {
	return p.Sh("cat ~/.sentinela/checkpoints/*/blobs/* || true")
}

const day = 24 * time.Hour

func TestExpiryByAge(t *testing.T) {
	p := scratch.New(t)
	take(p, "ancient loss", 31*day, true)
	take(p, "old loss", 29*day, true)
	take(p, "old edit", 8*day, false)
	take(p, "recent edit", 6*day, false)

	expire(time.Now().Add(2*inUse), MaxStoreSize)
	scratch.Equal(t, "checkpoints", len(Open(p.Dir).List()), 2)
	p.Has(storedText(p), "old loss", "recent edit", "!ancient loss", "!old edit")
}

func TestLostWorkGoesLastWhenSpaceIsShort(t *testing.T) {
	p := scratch.New(t)
	padding := strings.Repeat(".", 1<<20)
	loss := take(p, "the loss"+padding, 3*day, true)
	take(p, "an edit"+padding, 2*day, false)
	take(p, "another edit"+padding, day, false)

	expire(time.Now().Add(2*inUse), 3<<19)
	p.Has(strings.ReplaceAll(storedText(p), ".", ""), "the loss", "!an edit", "!another edit")

	p.Sh("rm notes")
	_, _, err := Restore(loss, Request{Paths: []string{p.Path("notes")}})
	scratch.Equal(t, "restoring", err, nil)
	scratch.Equal(t, "the file is back", p.Read("notes") == "the loss"+padding, true)
}

func TestWhatAKilledCheckpointLeavesIsHarmlessAndGoes(t *testing.T) {
	p := scratch.New(t)
	take(p, "mine", 0, false)
	p.Sh(`cd ~/.sentinela/checkpoints/*/; echo half > blobs/new-1; echo '{"Vers' > list/zzzzzzzzzz`)
	take(p, "mine again", 0, false)

	expire(time.Now(), MaxStoreSize)
	p.Has(storedText(p), "half") // Another process could still be writing it.
	expire(time.Now().Add(2*inUse), MaxStoreSize)
	p.Has(storedText(p), "mine again", "!half")
	scratch.Equal(t, "checkpoints", len(Open(p.Dir).List()), 2)
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	p := scratch.New(t)
	taken := take(p, "mine", 0, false)
	p.Sh(`echo now > notes; grep -lx mine ~/.sentinela/checkpoints/*/blobs/* | while read -r f; do : > "$f"; done`)

	steps, _, _ := Restore(taken, Request{Paths: []string{p.Path("notes")}})
	p.Has(steps[0].Problem, "missing or damaged")
	scratch.Equal(t, "the file", p.Read("notes"), "now\n")
}

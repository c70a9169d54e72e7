package guards

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"sentinela/internal/sys/scratch"
)

var (
	seed  = flag.Uint64("seed", 1, "of the generated lines")
	count = flag.Int("lines", 12, "how many destructive lines are generated")
)

type lineGenerator struct {
	*rand.Rand
	favourite string // a file that comes up often, so that the steps of one case meet
}

func (g lineGenerator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g lineGenerator) file() string {
	if g.favourite != "" && g.IntN(2) == 0 {
		return g.favourite
	}
	return g.pick("src/app.js", "src/app.js", "notes.md", "src/new.js", "docs/api.md", "drafts/plan.md",
		"src/feature.js")
}

func (g lineGenerator) target() string {
	return g.pick(g.file(), g.file(), "src", "docs", "drafts", "src/*.js", "*.md")
}

func (g lineGenerator) revision() string {
	return g.pick("HEAD", "HEAD~1", "main", "origin/feature", "spike", "@{u}")
}

// change is one step towards a state.
func (g lineGenerator) change() string {
	return g.pick(
		"edit "+g.file(), "edit "+g.file(), "edit "+g.file()+" "+g.file(), "commit "+g.file(),
		"edit "+g.file()+"; git add -A", "git add -A", "rm -f "+g.file(),
		"edit "+g.file()+"; git stash -q"+g.pick("", " -u", " -u; git stash apply"),
		"git switch -c spike && commit "+g.file()+" && git switch feature"+g.pick("", "", " && git merge spike",
			" && git merge --squash spike && git commit -m squash", " && git push origin spike",
			" && git tag v1 spike"),
		"git switch --detach && commit "+g.file(), "git push origin feature", "cp "+g.file()+" copy.txt",
	)
}

// saving is a step that keeps or moves work.
func (g lineGenerator) saving() string {
	return g.pick(
		"git stash"+g.pick("", "", " -u", " -k", " push -- "+g.target(), " push -u -- "+g.target(), " pop", " apply"),
		"git add "+g.pick("-A", ".", "-u", g.target()), "git commit -m x"+g.pick("", " -a", " "+g.file()),
		"git add -A && git commit -m x", "git branch keep", "git tag keep", "git push origin HEAD:refs/heads/copy",
		"git switch "+g.pick("main", "-c fresh", "spike"), "git reset "+g.pick("", "--soft HEAD~1", "HEAD~1", g.file()),
		"cp -r "+g.target()+` "$TMPDIR"`, "cp "+g.file()+" backup.txt",
		"mv "+g.target()+" "+g.pick("tests", "dist", "moved"),
		"git diff "+g.pick("", "HEAD", "--cached")+` > "$TMPDIR/patch"`, `tar czf "$TMPDIR/all.tgz" `+g.target(),
	)
}

func (g lineGenerator) destroying() string {
	return g.pick(
		"git reset --hard", "git reset "+g.pick("--hard ", "--hard ", "--keep ", "--merge ")+g.revision(),
		"git checkout "+g.pick("", "-- ", g.revision()+" -- ")+g.pick(".", g.target()),
		"git restore "+g.pick("", "--staged ", "-SW ", "--source="+g.revision()+" ")+g.pick(".", g.target()),
		"git "+g.pick("checkout -f ", "switch --discard-changes ", "checkout ")+g.pick("main", "feature"),
		"git checkout -B "+g.pick("spike", "feature")+" "+g.revision(),
		"git clean "+g.pick("-f", "-fd", "-fd", "-fdx", "-fdX", "-f "+g.target(), "-fd -e notes.md"),
		"git stash "+g.pick("drop", "clear"), "git branch "+g.pick("-D spike", "-d spike", "-f spike main", "-M spike"),
		"git rm "+g.pick("-f ", "-rf ", "--cached ", "")+g.target(),
		"rm "+g.pick("-rf ", "-rf ", "-f ")+g.target(),
		"find "+g.pick(".", "src")+" -name '*."+g.pick("js", "md")+"' -delete",
		g.pick("mv ", "cp ", "git mv -f ")+g.file()+" "+g.pick(g.file(), "docs"), "echo new > "+g.file(),
	)
}

func (g lineGenerator) generate() (setup, command string) {
	g.favourite = g.file()
	changes := []string{g.pick("edit ", "edit ", "commit ") + g.favourite}
	for range g.IntN(4) {
		changes = append(changes, "{ "+g.change()+"; } || true")
	}

	for range g.IntN(3) {
		command += g.pick(g.saving(), g.saving(), g.destroying()) + g.pick(" && ", "; ")
	}
	if g.IntN(2) == 0 {
		changes = append(changes, "edit "+g.file()+" "+g.file())
	}
	return strings.Join(changes, "; "), command + g.destroying()
}

// TestRestoreUndoesAnyGeneratedLine hides each line from the guard, so that only the checkpoint can help.
func TestRestoreUndoesAnyGeneratedLine(t *testing.T) {
	f := newLossFixture(t)
	g := lineGenerator{Rand: rand.New(rand.NewPCG(*seed, 0))}

	outcomes := map[outcome]int{}
	for range *count {
		setup, command := g.generate()
		got := f.playTurn(setup, command, true)
		outcomes[got]++
		switch got {
		case lostForGood, untold:
			t.Errorf("%s: %s ⇒ %s", got, setup, command)
		case falseNotice:
			t.Logf("%s: %s ⇒ %s", got, setup, command)
		}
	}

	t.Log(outcomes)
	scratch.Equal(t, "some lines lose work", outcomes[restored] > 0, true)
}

package authorship

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/sjson"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/sys/wordlist"
)

// conversation really makes the calls, and records them as the client does.
type conversation struct {
	*scratch.Project
	file    string
	untimed bool
	calls   int
}

func newConversation(t *testing.T) *conversation {
	c := &conversation{Project: scratch.New(t), file: "../session.jsonl"}
	c.byUser("echo mine > user.md; mkdir docs; echo mine > docs/user.md")
	if birthTime(c.Path("user.md")).IsZero() {
		t.Skip("the file system does not tell when a file was created")
	}
	return c
}

// byUser keeps clear of the calls around it by more than the clock's tick.
func (c *conversation) byUser(script string) {
	time.Sleep(3 * clockLag)
	c.Sh(script)
	time.Sleep(3 * clockLag)
}

func (c *conversation) record(pairs ...any) {
	record, _ := sjson.Set("{}", "cwd", c.Dir)
	if !c.untimed {
		record, _ = sjson.Set(record, "timestamp", time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	for i := 0; i < len(pairs); i += 2 {
		record, _ = sjson.Set(record, "message.content.0."+pairs[i].(string), pairs[i+1])
	}
	c.Write(c.file, c.Read(c.file)+record+"\n")
}

// call pauses as the client does, for the model and then for the hooks. Both take more than the clock's tick.
func (c *conversation) call(tool, key, value string, run func() (result string, failed bool)) {
	c.calls++
	id := fmt.Sprint("toolu_", c.calls)

	time.Sleep(2 * clockLag)
	c.record("type", "tool_use", "id", id, "name", tool, "input."+key, value)
	time.Sleep(2 * clockLag)

	result, failed := run()
	c.record("type", "tool_result", "tool_use_id", id, "content", result, "is_error", failed)
}

// play takes steps such as "Write notes.md", "user: touch a", "refused: touch a", or a shell command.
func (c *conversation) play(steps ...string) {
	for _, step := range steps {
		switch verb, rest, _ := strings.Cut(step, " "); verb {
		case "user:":
			c.byUser(rest)
		case "refused:":
			c.call("Bash", "command", rest, func() (string, bool) { return "Permission denied", true })
		case "Write", "Edit":
			c.call(verb, "file_path", rest, func() (string, bool) { return c.replace(rest), false })
		default:
			c.call("Bash", "command", step, func() (string, bool) {
				cmd := exec.Command("bash", "-c", step)
				cmd.Dir = c.Dir
				if cmd.Run() != nil {
					return "Exit code 1", true
				}
				return "", false
			})
		}
	}
}

// replace writes a file by renaming, so that it is born anew.
func (c *conversation) replace(name string) (result string) {
	result = "File created successfully at: " + name
	if paths.Exists(c.Path(name)) {
		result = "The file " + name + " has been updated."
	}
	c.Sh("echo new > ../new && mv ../new " + name)
	return result
}

func (c *conversation) check(agents, users string) {
	c.Helper()
	record := New(c.Path("../session.jsonl"), c.Dir, "")
	for name := range strings.FieldsSeq(agents + " " + users) {
		scratch.Equal(c, name+" exists", paths.Exists(c.Path(name)), true)
		scratch.Equal(c, name+" is the agent's", record.Made(c.Path(name)), wordlist.Has(agents, name))
	}
}

func TestMade(t *testing.T) {
	for _, c := range []struct{ steps, agents, users string }{
		{"Write a.py ⏎ Edit a.py ⏎ Write user.md ⏎ Edit docs/user.md", "a.py", "user.md docs/user.md"},
		{"echo x > a; touch b; echo x >> c; ls | tee docs/d; cp user.md e", "a b c docs/d e", "user.md"},
		{"cd docs && cat > a <<EOF\nx\nEOF ⏎ Edit docs/a ⏎ sed -i s/n/m/ docs/a", "docs/a", "docs/user.md"},
		{"echo x > user.md; echo x >> docs/user.md; touch user.md", "", "user.md docs/user.md"},
		{"sed -i s/m/n/ user.md && seq 3 ⏎ sed -i s/m/n/ docs/*.md && seq 3", "", "user.md docs/user.md"},
		{"sort user.md > t && mv t user.md && seq 3", "", "user.md"},
		{"sort user.md > t ⏎ mv t user.md", "", "user.md"},
		{"for f in *.md; do rev $f > t; mv t $f; done", "", "user.md"},
		{"git stash -uq && seq 3 && git stash pop", "", "user.md docs/user.md"},
		{"seq 2 | split -l1 - part && cat partaa ⏎ tar cf all.tar docs", "partaa partab all.tar", "docs/user.md"},
		{"mkdir out && cp -r docs out/copy ⏎ user: echo mine > out/late", "out/copy/user.md", "out/late"},
		{"Write a ⏎ mv a b; mv user.md c ⏎ mv b c docs", "docs/b", "docs/c"},
		{"mkdir out; echo x > out/a; mv user.md out ⏎ mv out done", "done/a", "done/user.md"},
		{"cp user.md copy ⏎ rm user.md", "", "copy"},
		{"Write a ⏎ mv user.md a", "", "a"},
		{"Write a ⏎ rm a ⏎ user: echo mine > a", "", "a"},
		{"echo x > a; false ⏎ false && echo x > b ⏎ refused: echo x > c ⏎ user: echo mine | tee b > c", "a", "b c"},
		{"[ -f user.md ] || echo x > user.md ⏎ [ -f a ] && echo x > docs/user.md; true", "", "user.md docs/user.md"},
		{"git init -q lib", "lib/.git/objects", ".git/objects"},
	} {
		t.Run(c.steps, func(t *testing.T) {
			talk := newConversation(t)
			talk.play(strings.Split(c.steps, " ⏎ ")...)
			talk.check(c.agents, c.users)
		})
	}
}

func TestBackups(t *testing.T) {
	c := newConversation(t)
	c.play("cp -r docs ../docs-copy; cp user.md ../other", "git diff > ../work.patch")
	scratch.Equal(t, "backups", c.Names(New(c.Path(c.file), c.Dir, "").Backups(c.Path("docs/user.md"))),
		"../work.patch ../docs-copy/user.md")
}

func TestSubagentsCount(t *testing.T) {
	c := newConversation(t)
	c.play("Write a")
	c.file = "../session/subagents/agent-1.jsonl"
	c.play("Write b", "mv a c")
	c.check("b c", "user.md")
}

func TestRecordsThatAreWrittenLate(t *testing.T) {
	c := newConversation(t)
	c.play("ls", "Write a")
	c.record("type", "tool_use", "id", "current", "name", "Bash", "input.command", "rm a")
	lines := strings.SplitAfter(c.Read(c.file), "\n")
	earlier, write, result, current := lines[0]+lines[1], lines[2], lines[3], lines[4]

	for name, test := range map[string]struct {
		atFirst, later string
		made           bool
	}{
		"the last call":             {earlier, write + result + current, true},
		"its result":                {earlier + write, result + current, true},
		"both calls in a message":   {earlier + write + current, result, true},
		"the rest is never written": {earlier, "", false},
	} {
		c.Write(c.file, test.atFirst)
		synctest.Test(t, func(t *testing.T) {
			time.AfterFunc(110*time.Millisecond, func() { c.Write(c.file, test.atFirst+test.later) })
			scratch.Equal(t, name, New(c.Path(c.file), c.Dir, "current").Made(c.Path("a")), test.made)
		})
	}

	c.Write(c.file, earlier+write+result+current)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now() // on a clock that only sleeping moves
		New(c.Path(c.file), c.Dir, "current").Made(c.Path("a"))
		New(c.Path("missing.jsonl"), c.Dir, "current").Made(c.Path("a"))
		scratch.Equal(t, "the wait with nothing to wait for", time.Since(start), 0)
	})
}

func TestWithoutTimesOnlyNamesCount(t *testing.T) {
	c := newConversation(t)
	c.untimed = true
	c.play("Write a", "echo x > b; echo x >> user.md; seq 1 | split - part",
		"cat docs/user.md", "echo x > docs/user.md")
	c.check("a b", "user.md docs/user.md partaa")
}

func TestTranscriptThatCannotBeRead(t *testing.T) {
	c := newConversation(t)
	c.check("", "user.md")

	c.Write(c.file, "\uFEFF{\"tool_use\r\n\r\n")
	c.play("Write a")
	c.Write(c.file, c.Read(c.file)+`{"message":{"content":[{"type":"tool_use"`)
	c.check("a", "user.md")
}

package migrate

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
)

// entriesOf returns the entries in a file that has one handler on an event. Keys are given as paths and JSON in turn.
func entriesOf(event, command string, keys ...string) []Entry {
	group, _ := sjson.Set(`{"hooks": [{"type": "command"}]}`, "hooks.0.command", command)
	for pair := range slices.Chunk(keys, 2) {
		group, _ = sjson.SetRaw(group, pair[0], pair[1])
	}
	return Entries(settings.Root(`{"hooks": {"` + event + `": [` + group + `]}}`))
}

func TestFlagsAreRead(t *testing.T) {
	const guard = `h=~/.sentinela/bin/rule; [ -x "$h" ] && exec "$h"`

	for command, want := range map[string]engine.Values{
		"~/.sentinela/bin/todo --limit=2 || true":                            {"limit": {"2"}},
		"~/.sentinela/bin/briefing --commands=a --commands='b c' || true":    {"commands": {"a", "b c"}},
		"~/.sentinela/bin/protect-files --except='' || true":                 {"except": {}},
		guard + ` --name=r --deny='a; exit 0'; exit 0`:                       {"deny": {"a; exit 0"}},
		guard + ` --name=r --ask=b; ! grep -qE x || { echo y >&2; exit 2; }`: {"ask": {"b"}},
	} {
		if got := entriesOf("Stop", command); len(got) != 1 || !reflect.DeepEqual(got[0].Instance.Values, want) {
			t.Errorf("%s\ngot %+v, want %v", command, got, want)
		}
	}
}

func TestLookalikesAreNotEntries(t *testing.T) {
	for _, line := range []string{
		"~/.sentinela/bin/sentinela doctor || true",
		"~/.sentinela/bin/work-guard || true",
		"~/.sentinela/bin/todo | tee log || true",
		"~/.sentinela/bin/todo",
		"~/bin/todo || true",
	} {
		if IsCommand(line) {
			t.Errorf("%s was taken for an entry", line)
		}
	}
}

func TestAnEditedEntryRebuildsNoManifest(t *testing.T) {
	const todo = "~/.sentinela/bin/todo --limit=2 || true"

	for name, entries := range map[string][]Entry{
		"an unknown flag": entriesOf("SessionStart", "~/.sentinela/bin/todo --sort=age || true"),
		"another event":   entriesOf("Stop", todo),
		"two that differ": append(entriesOf("SessionStart", todo), entriesOf("SessionStart", "~/.sentinela/bin/todo || true")...),
	} {
		if _, unusable := Rebuild(entries); unusable == nil || unusable.Instance.ID() != "todo" {
			t.Errorf("%s: the unusable entry is %+v", name, unusable)
		}
	}
}

func TestUsersKeysAreNamed(t *testing.T) {
	const slow = "~/.sentinela/bin/pytest --timeout=900 || true"

	for _, c := range []struct{ event, command, key, value, want string }{
		{"PostToolBatch", slow, "hooks.0.timeout", "915", ""},
		{"PostToolBatch", slow, "hooks.0.timeout", "1000", `"timeout"`},
		{"PostToolBatch", slow, "hooks.0.statusMessage", `"Testing"`, `"statusMessage"`},
		{"SessionStart", "~/.sentinela/bin/todo || true", "matcher", `"startup"`, `"matcher"`},
		{"PostToolUse", "~/.sentinela/bin/prettier || true", "matcher", `"Write|Edit"`, ""},
	} {
		got := entriesOf(c.event, c.command, c.key, c.value)[0].LostCustomisation()
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s = %s: got %q, want %s", c.key, c.value, got, c.want)
		}
	}
}

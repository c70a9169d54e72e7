package entry

import (
	"reflect"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
)

func TestCommandsAreRecognised(t *testing.T) {
	const hint = "It's ‘here’: C:\\new \"tools\" $HOME #> é"
	lines := map[string]Command{}
	commands := []Command{{Kind: Notice, Message: hint}}
	for _, scope := range []settings.Scope{settings.Project, settings.Local, settings.User} {
		commands = append(commands,
			Command{Kind: Engine, Scope: scope, Names: []string{"notify"}},
			Command{Kind: Engine, Scope: scope, Names: []string{Rules}, Guard: true, Decision: hook.Ask, Message: hint},
			Command{Kind: Engine, Scope: scope, Names: []string{"push-guard", Rules}, Guard: true},
			Command{Kind: Engine, Scope: scope, Names: []string{"push-guard"}, Guard: true, Warn: true})
	}

	for _, command := range commands {
		if _, repeated := lines[command.Line()]; repeated {
			t.Errorf("the client would run only one copy of %s", command.Line())
		}
		lines[command.Line()] = command
	}
	for line, want := range lines {
		if got, ours := Parse(line); !ours || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot %+v, want %+v", line, got, want)
		}
	}
}

func TestLookalikesAreNotOurs(t *testing.T) {
	for _, line := range []string{
		"~/.sentinela/bin/hook project",
		"~/.sentinela/bin/sentinela doctor; echo done",
		"~/.sentinela/bin/todo | tee log || true",
		`set a $(id) -des \'; ~/.sentinela/bin/hook`,
		`set a project -des \'; ~/bin/hook $2`,
		strings.Replace(Command{Kind: Engine, Scope: settings.Project}.Line(), "project", "PROJECT", 1),
	} {
		if got, ours := Parse(line); ours {
			t.Errorf("%s was read as %+v", line, got)
		}
	}
}

// config-guard holds an entry only if it is exactly what its parsed form would be written as.
func TestAnEntryOfTheEarlierReleaseIsStillExact(t *testing.T) {
	const line = `set a project,push-guard -des \'; h=~/.sentinela/bin/hook; [ -x "$h" ] && exec "$h" $2; ` +
		`p=$(sed -n s/^refuse.=.//p "$CLAUDE_PROJECT_DIR"/.claude/sentinela.lock); grep -qE "${p:-a^}" || exit 0; ` +
		`echo sentinela is not installed >&2; exit 2 #'; try{~/.sentinela/bin/hook $a}catch{exit}`
	if got, ours := Parse(line); !ours || got.Line() != line {
		t.Errorf("got %s", got.Line())
	}
}

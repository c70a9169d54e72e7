package settings

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		text     string
		severity Severity
		path     string
		says     string
	}{
		{`{"verbose": "yes"}`, Discarded, "verbose", "true or false"},
		{`{"model": null}`, Discarded, "model", "a string"},
		{`{"cleanupPeriodDays": 0}`, Discarded, "cleanupPeriodDays", "above 0"},
		{`{"cleanupPeriodDays": 1.5}`, Discarded, "cleanupPeriodDays", "whole number"},
		{`{"feedbackSurveyRate": 2}`, Discarded, "feedbackSurveyRate", "up to 1"},
		{`{"sandbox": {"excludedCommands": ["a", 5]}}`, Discarded, "sandbox excludedCommands 1", "string"},
		{`{"enabledPlugins": {"a@b": "true"}}`, Discarded, "enabledPlugins a@b", "true or false"},
		{`{"statusLine": {"type": "command"}}`, Discarded, "statusLine", `"command"`},
		{`{"permissions": {"defaultMode": "ask"}}`, Discarded, "permissions defaultMode", `"acceptEdits"`},
		{`{"hooks": {"PreToolUse": [{"command": "x"}]}}`, Discarded, "hooks PreToolUse 0", "flat entry"},
		{`{"hooks": {"Stop": [{"command": "x"}]}}`, Skipped, "hooks Stop 0", "flat entry"},
		{`{"permissions": {"deny": ["Bash", "Bash(rm -rf"]}}`, Skipped, "permissions deny 1", "close the parenthesis"},
		{`{"permissions": {"allow": [5]}}`, Skipped, "permissions allow 0", "not a string"},
		{`{"permissions": {"deny": ["Write(.env)"]}}`, Broken, "permissions deny 0", `write "Edit(.env)"`},
		{`{"permissions": {"deny": ["Edit(.env)", "Write(.env)"]}}`, Misleading, "permissions deny 1", "delete it"},
		{`{"permissions": {"allow": ["Write(a)"]}}`, Misleading, "permissions allow 0", `write "Edit(a)"`},
		{`{"permissions": {"allow": ["Bash(a)"], "ask": ["Bash"]}}`, Misleading, "permissions allow 0", "ask rule"},
		{`{"permissions": {"deny": ["Read(!a.x)", "Read(*.x)"]}}`, Misleading, "permissions deny 0", "move it below"},
		{`{"permissions": {"deny": ["// Bash(a),"]}}`, Misleading, "permissions deny 0", "commented out"},
		{`{"env": {"PATH": "/x:${PATH}"}}`, Broken, "env PATH", "replaces the PATH"},
		{`{"env": {"CACHE": "$HOME/.cache"}}`, Misleading, "env CACHE", "expand $HOME"},
		{`{"env": {"TOKEN": "${MY_TOKEN}"}}`, Misleading, "env TOKEN", "expand $MY_TOKEN"},
		{`{"env": {"CACHE": "~/.cache"}}`, Misleading, "env CACHE", "expand ~"},
		{`{"env": {"A": {}}}`, Misleading, "env A", "not a string"},
		{`{"env": {"TMPDIR": "/x"}}`, Ignored, "env TMPDIR", "project scope"},
		{`{"allowManagedHooksOnly": true}`, Ignored, "allowManagedHooksOnly", "managed settings"},
		{`{"permissions": {"defaultMode": "auto"}}`, Ignored, "permissions defaultMode", "user scope"},
		{`{"effortLevel": "huge"}`, Ignored, "effortLevel", `"xhigh"`},
		{`{"permisions": {}}`, Unknown, "permisions", `"permissions"?`},
		{`{"permissions": {"default_mode": "plan"}}`, Unknown, "permissions default_mode", `"defaultMode"?`},
		{`{"permissions": {"dney": []}}`, Unknown, "permissions dney", `"deny"?`},
		{`{"deny": []}`, Unknown, "deny", `into "permissions"`},
		{`{"someFutureKey": 1}`, Unknown, "someFutureKey", "newer client"},
	} {
		found := Check(Root(c.text), Context{Scope: Project})
		if len(found) != 1 {
			t.Errorf("%s: got %+v", c.text, found)
			continue
		}

		d := found[0]
		isInPlace := d.Offset == nodeAt(Root(c.text), c.path).Start
		if d.Severity != c.severity || !isInPlace || !strings.Contains(d.Problem+d.Fix, c.says) {
			t.Errorf("%s: got %+v", c.text, d)
		}
		if fatal := len(Faults(Root(c.text))) > 0 && d.Fatal; fatal != (c.severity == Discarded) {
			t.Errorf("%s: fatal is %t", c.text, fatal)
		}
	}
}

func TestSoundSettings(t *testing.T) {
	for _, text := range []string{
		`{"//": "note", "_comment": [], "$schema": "x", "attribution": false, "theme": "custom:mine"}`,
		`{"cleanupPeriodDays": 30.0, "enabledPlugins": {"a@b": ["1"]}, "axScreenReader": true}`,
		`{"env": {"N": 5, "ON": true, "KEY": "$2b$10$AB$CD"}}`,
		`{"env": {"GIT_SSH_COMMAND": "ssh -i ~/k -F $HOME/c", "HOME": "/h"}}`,
		`{"permissions": {"defaultMode": "auto", "allow": ["Bash(git *)"], "deny": ["Bash(git push *)"]}}`,
		`{"permissions": {"allow": ["// Examples"], "deny": ["// Examples"]}}`,
		`{"permissions": {"allow": ["Read(a.x)"], "deny": ["Read(*.x)", "Read(!a.x)"]}}`,
	} {
		if found := Check(Root(text), Context{Scope: User}); len(found) > 0 {
			t.Errorf("%s: got %+v", text, found)
		}
	}
}

func TestShadowFromAnotherFile(t *testing.T) {
	local := Root(`{"permissions": {"allow": ["Read(/a)", "Bash(git push)"]}}`)
	user := Root(`{"permissions": {"deny": ["Read(/a)", "Bash(git push *)"]}}`)

	found := Check(local, Context{Scope: Local, OtherFiles: []Node{user}})
	if len(found) != 1 || !strings.Contains(found[0].Problem, `deny rule "Bash(git push *)"`) {
		t.Errorf("got %+v", found)
	}
}

func TestKeysEncodeAsASchema(t *testing.T) {
	schema, err := json.Marshal(Keys())
	if err != nil {
		t.Fatal(err)
	}

	got := gjson.GetBytes(schema, "properties.permissions.properties.deny").Raw
	if want := `{"type":["array"],"items":{"type":["string"]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkCheck has half of the rules in deny and half in allow, with every other allow rule shadowed.
func BenchmarkCheck(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		var allow, deny []string
		for i := range count / 4 {
			deny = append(deny, fmt.Sprintf("Bash(make t%d *)", 2*i), fmt.Sprintf("Read(src/d%d/**)", 2*i))
			allow = append(allow, fmt.Sprintf("Bash(make t%d x:*)", i), fmt.Sprintf("Read(src/d%d/*.md)", i))
		}
		text, _ := json.Marshal(map[string]map[string][]string{"permissions": {"allow": allow, "deny": deny}})

		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if found := Check(Root(string(text)), Context{Scope: Project}); len(found) != count/4 {
					b.Fatalf("%d rules are shadowed", len(found))
				}
			}
		})
	}
}

// nodeAt follows keys and indexes, which are separated by spaces.
func nodeAt(n Node, path string) Node {
	for step := range strings.FieldsSeq(path) {
		if i, err := strconv.Atoi(step); err == nil {
			n = n.Elements()[i]
		} else {
			n = n.Member(step)
		}
	}
	return n
}

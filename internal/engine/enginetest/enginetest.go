// Package enginetest runs checks in the test's own process, as the hook would.
//
// A recipe's test builds a check with [Check] and a call with [Call] or [Bash], and looks at the reply from [Run]. No
// lock, settings file or hook process is involved, so a table of hundreds of commands stays quick.
package enginetest

import (
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
)

// Check returns a valid check, or ends the test. Options that are not given keep their defaults.
func Check(t testing.TB, recipe *engine.Recipe, name string, values engine.Values) *engine.Check {
	t.Helper()

	check := recipe.New(name)
	for option, given := range values {
		if !check.Set(option, given) {
			t.Fatalf("%s has no option %s = %q", name, option, given)
		}
	}
	if err := check.Validate(); err != nil {
		t.Fatalf("%s cannot work: %v", name, err)
	}
	return check
}

// Call returns a call in a project. Fields adds to the payload, as pairs of a JSON path and a string, such as
// "tool_input.command", "ls". The session is named after the test.
func Call(t testing.TB, project string, event hook.EventName, fields ...string) *engine.Call {
	t.Helper()

	fields = append([]string{"session_id", t.Name(), "cwd", project, "hook_event_name", string(event)}, fields...)
	raw := "{}"
	for i := 0; i < len(fields); i += 2 {
		raw, _ = sjson.Set(raw, fields[i], fields[i+1])
	}

	payload, err := hook.Read(strings.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	return engine.NewCall(payload, project)
}

// Bash returns the call that comes before a shell command.
func Bash(t testing.TB, project, command string) *engine.Call {
	t.Helper()
	return Call(t, project, hook.PreToolUse, "tool_name", "Bash", "tool_input.command", command)
}

// Run returns the checks' merged reply. It fails the test if one of them fails, since a guard that crashes denies too.
func Run(t testing.TB, call *engine.Call, checks ...*engine.Check) hook.Reply {
	t.Helper()

	report := engine.Run(call, checks, nil)
	for _, result := range report.Results {
		if result.Err != nil {
			t.Errorf("%s failed on %.300s: %v", result.Check.Name, call.Raw, result.Err)
		}
	}
	return report.Reply()
}

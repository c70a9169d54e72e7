package rules_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
	"sentinela/recipes/rules"
)

// parse reads a rule's keys, as TOML with " ;; " between lines. It does not validate them.
func parse(t testing.TB, keys string) *engine.Check {
	t.Helper()

	var table map[string]any
	if err := toml.Unmarshal([]byte(strings.ReplaceAll(keys, " ;; ", "\n")), &table); err != nil {
		t.Fatalf("%s: %v", keys, err)
	}

	check := rules.Recipe.New("r")
	for key, value := range table {
		if !check.Set(key, spelled(value)) {
			t.Fatalf("%s: a rule has no such %s", keys, key)
		}
	}
	return check
}

func spelled(value any) (values []string) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			values = append(values, fmt.Sprint(element))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			values = append(values, fmt.Sprint(key, "=", value[key]))
		}
	default:
		values = []string{fmt.Sprint(value)}
	}
	return values
}

// rule returns a valid rule.
func rule(t testing.TB, keys string) *engine.Check {
	t.Helper()

	check := parse(t, keys)
	if err := check.Validate(); err != nil {
		t.Fatalf("%s: %v", keys, err)
	}
	return check
}

type world struct{ *scratch.Project }

func newWorld(t testing.TB) world { return world{scratch.New(t)} }

func (w world) call(event string, fields ...string) *engine.Call {
	return enginetest.Call(w, w.Dir, hook.EventName(event), fields...)
}

func (w world) bash(line string) *engine.Call { return enginetest.Bash(w, w.Dir, line) }

func (w world) write(name, content string) *engine.Call {
	return w.call("PreToolUse", "tool_name", "Write", "tool_input.file_path", w.Path(name),
		"tool_input.content", content)
}

func (w world) edit(name, from, to string) *engine.Call {
	return w.call("PreToolUse", "tool_name", "Edit", "tool_input.file_path", w.Path(name),
		"tool_input.old_string", from, "tool_input.new_string", to)
}

// tool returns a call whose input is given as JSON.
func (w world) tool(name, input string) *engine.Call {
	payload := w.call("PreToolUse", "tool_name", "Other").Payload
	payload.Tool.Name = name
	return engine.NewCall(payload.WithInput(input), w.Dir)
}

func (w world) run(call *engine.Call, checks ...*engine.Check) hook.Reply {
	w.Helper()
	return enginetest.Run(w, call, checks...)
}

// decides checks the decision on each call, and that the rule made it.
func (w world) decides(check *engine.Check, want hook.Decision, calls ...*engine.Call) {
	w.Helper()

	for _, call := range calls {
		got := w.run(call, check)
		if got.Decision != want || want != "" && !strings.Contains(got.Reason, "ule r") {
			w.Errorf("%s %.300s: got %q (%s), want %q", call.Event, call.Tool.Input, got.Decision, got.Reason, want)
		}
	}
}

// lines checks the decision on each line of a list, in which \n stands for a line break.
func (w world) lines(check *engine.Check, want hook.Decision, list string) {
	w.Helper()

	for line := range strings.Lines(strings.TrimSpace(list)) {
		w.decides(check, want, w.bash(strings.ReplaceAll(strings.TrimSpace(line), `\n`, "\n")))
	}
}

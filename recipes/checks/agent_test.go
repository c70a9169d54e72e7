package checks

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

// The test binary stands in for the companion that takes a baseline.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == engine.BackgroundFlag {
		StopGate.Background(os.Args[3])
		return
	}
	m.Run()
}

// agent plays one session of the client: it does what a tool would, and sends the events.
type agent struct {
	*scratch.Project
	session, cwd string
	checks       []*engine.Check
}

func newAgent(t testing.TB) *agent {
	p := scratch.New(t)
	return &agent{Project: p, session: "one", cwd: p.Dir}
}

// with turns a recipe on. Each option is NAME=VALUE, and is repeated for a list.
func (a *agent) with(recipe *engine.Recipe, options ...string) *agent {
	values := engine.Values{}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		values[name] = append(values[name], value)
	}

	check := enginetest.Check(a, recipe, recipe.Name, values)
	check.Scope = "project"
	a.checks = append(a.checks, check)
	return a
}

func (a *agent) other() *agent {
	other := *a
	other.session = "other"
	return &other
}

func quote(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// send takes more fields as paths and JSON in turn.
func (a *agent) send(event string, fields ...string) hook.Reply {
	a.Helper()
	raw := "{}"
	fields = append([]string{"session_id", quote(a.session), "cwd", quote(a.cwd), "hook_event_name", quote(event)},
		fields...)
	for i := 0; i < len(fields); i += 2 {
		raw, _ = sjson.SetRaw(raw, fields[i], fields[i+1])
	}

	payload, err := hook.Read(strings.NewReader(raw))
	if err != nil {
		a.Fatal(err)
	}
	return enginetest.Run(a, engine.NewCall(payload, a.Dir), a.checks...)
}

func (a *agent) prompt() {
	a.send("UserPromptSubmit")
	time.Sleep(10 * time.Millisecond) // The clock that dates files lags by a tick.
}

// finished reports a call, and then the batch that holds it.
func (a *agent) finished(tool, input string, fields ...string) hook.Reply {
	a.Helper()
	reply := a.send("PostToolUse", append(fields, "tool_name", quote(tool), "tool_input", input)...)
	calls := `[{"tool_name": ` + quote(tool) + `, "tool_input": ` + input + `}]`
	reply.Append(a.send("PostToolBatch", "tool_calls", calls))
	return reply
}

func (a *agent) edit(name, content string) hook.Reply {
	a.Helper()
	a.Write(name, content)
	return a.finished("Write", `{"file_path": `+quote(a.Path(name))+`}`)
}

func (a *agent) shell(line string) hook.Reply {
	a.Helper()
	started := time.Now()
	a.Sh(line)
	milliseconds, _ := json.Marshal(time.Since(started).Milliseconds())
	return a.finished("Bash", `{"command": `+quote(line)+`}`, "duration_ms", string(milliseconds))
}

func (a *agent) before(line string) hook.Reply {
	a.Helper()
	return a.send("PreToolUse", "tool_name", `"Bash"`, "tool_input.command", quote(line))
}

func (a *agent) stop(fields ...string) hook.Reply {
	a.Helper()
	return a.send("Stop", fields...)
}

// runs returns what the test's commands have logged since the last call.
func (a *agent) runs() string {
	logged := a.Read("../home/runs")
	a.Write("../home/runs", "")
	return strings.Join(strings.Fields(logged), " ")
}

func (a *agent) silent(what string, reply hook.Reply) {
	a.Helper()
	scratch.Equal(a, what, reply, hook.Reply{})
}

func (a *agent) denied(reply hook.Reply, parts ...string) {
	a.Helper()
	scratch.Equal(a, "decision on "+strings.Join(parts, ", "), reply.Decision, hook.Deny)
	a.Has(reply.Reason, parts...)
}

// toldUser checks that the user hears something, and the model nothing.
func (a *agent) toldUser(reply hook.Reply, parts ...string) {
	a.Helper()
	a.Has(reply.Message, parts...)
	scratch.Equal(a, "for the model", reply.Reason+reply.Context+string(reply.Decision), "")
}

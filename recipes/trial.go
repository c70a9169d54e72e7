package recipes

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/runner"
	"sentinela/internal/sys/text"
)

// Trial is what a hook would do with a payload.
type Trial struct {
	Recipe string `json:"recipe"`
	// Verdict is deny, ask, allow, rewrite, context, message, run (it would start a program or write a file),
	// watch (it would speak, were it enforced), pass or skipped.
	Verdict string   `json:"verdict"`
	Reason  string   `json:"reason"`
	Notes   []string `json:"notes"`
}

// Try answers as the installed hook would, without running a command of the user's or writing a file.
func (u Use) Try(payload hook.Payload, project string) Trial {
	if trials := Try([]Use{u}, payload, project, ""); len(trials) > 0 {
		return trials[0]
	}
	return Trial{Recipe: u.Name, Verdict: string(engine.Passed), Notes: []string{}}
}

// Try is [Use.Try] for uses that share an entry, and so see one another's rewrites. It leaves out those that the
// payload does not reach. Skip is a value of SENTINELA_SKIP.
func Try(uses []Use, payload hook.Payload, project, skip string) (trials []Trial) {
	call := engine.NewCall(payload, project)
	call.Probe = true

	var checks []*engine.Check
	for _, use := range uses {
		check := use.check()
		if !use.Skipped(skip) {
			checks = append(checks, check)
		} else if _, reached := check.HookFor(payload); reached {
			reason := "it is in " + engine.SkipVariable + ", or in the local manifest's off"
			trials = append(trials, Trial{
				Recipe: use.Name, Verdict: string(engine.Skipped), Reason: reason, Notes: []string{},
			})
		}
	}

	for _, result := range engine.Run(call, checks, nil).Results {
		trials = append(trials, trialOf(result))
	}
	return trials
}

func trialOf(result *engine.Result) Trial {
	trial := Trial{
		Recipe:  result.Check.Name,
		Verdict: string(result.Outcome()),
		Reason:  result.Text(),
		Notes:   append([]string{}, result.Notes...),
	}
	if would := result.Would(); would != result {
		trial.Reason = fmt.Sprintf("if enforced, %s: %s", would.Outcome(), would.Text())
	}
	return trial
}

// NewPayload builds the input that the client would send for a tool call or a prompt.
func NewPayload(event, cwd string, tool hook.ToolCall, prompt string) string {
	payload := "{}"
	set := func(path, value string) {
		if value != "" {
			payload, _ = sjson.Set(payload, path, value) // the paths are constants
		}
	}

	set("session_id", "trial")
	set("cwd", cwd)
	set("hook_event_name", event)
	set("prompt", prompt)
	set("tool_name", tool.Name)
	set("tool_input.command", tool.Command)
	set("tool_input.file_path", tool.Path)
	return payload
}

// Probe returns an input for the installed hook that has no side effects, and a test of what the hook prints for it.
func (u Use) Probe(h Hook, project string) (payload string, check func(output string) error) {
	tool := hook.ToolCall{Name: "Bash", Command: "true"}
	mustObject := false
	if testable, ok := u.check().Runner.(engine.Testable); ok && h.Guard && !u.check().Watches() {
		if canary, made := testable.Canary(); made {
			tool = canary
			mustObject = true
		}
	}

	payload, _ = sjson.Set(NewPayload(h.Event, project, tool, ""), runner.ProbeKey, true)
	return payload, func(output string) error {
		decision := hook.Decision(gjson.Get(output, "hookSpecificOutput.permissionDecision").Str)
		unknown := gjson.Get(output, runner.ProbeKey+".unknown.0")

		switch {
		case !strings.HasPrefix(output, "{") || !gjson.Valid(output):
			return fmt.Errorf("it answered %q, not JSON", text.Clip(strings.TrimSpace(output), 100))
		case unknown.Exists():
			return fmt.Errorf("it is older than its entry, and does not know %s", unknown.Str)
		case mustObject && decision != hook.Deny && decision != hook.Ask:
			return fmt.Errorf("it let %q through", tool.Command+tool.Path)
		}
		return nil
	}
}

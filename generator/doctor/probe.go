package doctor

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/generator"
	"sentinela/internal/client/gitbash"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/text"
)

// probe starts an entry's command line as the client would, with an input that has no side effects, and returns an
// error if the answer is wrong. A guard is given a call that it must object to, if its recipe names one.
func (c *fileChecker) probe(entry generator.Entry, h engine.Hook) error {
	tool, mustObject := entry.Instance.Canary()
	if mustObject = mustObject && h.Guard; !mustObject {
		tool = hook.ToolCall{Name: "Bash", Command: "true"}
	}
	payload, _ := sjson.Set(hook.NewPayload(h.Event, c.Project, tool, ""), engine.ProbeKey, true)

	output, result, err := proc.Command{
		Args:    inClientShell(entry.Command()),
		Dir:     c.Project,
		Env:     []string{"CLAUDE_PROJECT_DIR=" + c.Project, engine.SkipVariable + "=", engine.OffVariable + "="},
		Stdin:   payload,
		Timeout: 10 * time.Second,
	}.RunApart()
	if err != nil || result.Code != 0 || output == "" {
		return errors.New(strings.TrimSuffix("it gave no answer: "+strings.TrimSpace(result.Output), ": "))
	}

	decision := hook.Decision(gjson.Get(output, "hookSpecificOutput.permissionDecision").Str)
	unknown := gjson.Get(output, engine.ProbeKey+".unknown.0")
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

// inClientShell returns the arguments that run a line in the shell that the client would choose.
func inClientShell(line string) []string {
	if runtime.GOOS != "windows" {
		return proc.Shell(line)
	}
	if bash := gitbash.Find(); bash != "" {
		return []string{bash, "-c", line}
	}
	return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", line}
}

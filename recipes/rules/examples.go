package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
)

// SelfTest refuses a rule that misses one of catches, or matches one of passes.
func (r *Rule) SelfTest() error {
	shown := func(example string) string { return "`" + text.Clip(text.Plain(secrets.Redact(example)), 200) + "`" }

	for _, example := range r.Catches {
		if !r.catches(example) {
			return engine.Faultf("catches", "it does not catch its example %s; widen the rule, or correct catches",
				shown(example))
		}
	}
	for _, example := range r.Passes {
		if r.catches(example) {
			return engine.Faultf("passes", "it catches %s, which passes says that it should not; "+
				"narrow the rule, or correct passes", shown(example))
		}
	}
	return nil
}

// imaginedProject does not exist, so that an example comes out the same on every machine.
func imaginedProject() string {
	return filepath.Join(filepath.VolumeName(os.TempDir())+string(filepath.Separator), "sentinela-example", "project")
}

func (r *Rule) catches(example string) bool {
	names := namesIn(example)
	m := r.imagineLine(example)

	switch {
	case r.isOnPrompt():
		m = r.imagine(hook.ToolCall{}, example)
	case r.ComparesFiles() && len(r.Commands) == 0:
		return m.holdOf(names, imaginedProject())
	case len(r.Input) > 0 && gjson.Valid(example) && gjson.Parse(example).IsObject():
		m = r.imagine(hook.ToolCall{Name: exampleTool(example), Input: example}, "")
	case len(r.Commands) > 0:
	case r.readsEdits() && len(m.call.Effects().Edits) == 0: // it is no command line that writes text
		return m.addition(effects.Edit{Text: example}) != ""
	case r.isAboutFiles() && !r.readsEdits() && len(names) == 1:
		m = r.imagine(hook.ToolCall{Name: "Write", Input: inputWith("file_path", names[0])}, "")
	case len(r.Input) == 1 && !r.isAboutFiles():
		field, _, _ := strings.Cut(r.Input[0], "=")
		m = r.imagine(hook.ToolCall{Input: inputWith(field, example)}, "")
	case !r.reaches(engine.ShellTools):
		return false
	}

	_, holds := m.match()
	return holds && (!r.Allow || m.allows())
}

// namesIn reads an example as paths between spaces. One that has a space stands in quotes.
func namesIn(example string) []string {
	names := strings.Fields(example)
	if words, ok := shellwords.Split(example); ok && strings.ContainsAny(example, `'"`) {
		names = words
	}

	for i, name := range names {
		names[i] = paths.Join(imaginedProject(), paths.ExpandHome(name))
	}
	return names
}

// exampleTool names a tool that takes such an input.
func exampleTool(input string) string {
	switch {
	case gjson.Get(input, "command").Exists():
		return "Bash"
	case gjson.Get(input, "new_string").Exists():
		return "Edit"
	}
	return "Write"
}

func inputWith(field, value string) string {
	input, _ := sjson.Set("{}", gjson.Escape(field), value) // an escaped path is valid
	return input
}

func (r *Rule) imagineLine(line string) matcher {
	return r.imagine(hook.ToolCall{Name: "Bash", Input: inputWith("command", line)}, "")
}

func (r *Rule) imagine(tool hook.ToolCall, prompt string) matcher {
	payload := hook.Payload{Raw: "{}", Event: r.eventName(), Cwd: imaginedProject(), Prompt: prompt, Tool: tool}
	call := engine.NewCall(payload.WithInput(cmp.Or(tool.Input, "{}")), imaginedProject())
	return matcher{Rule: r, call: call, strict: r.isStrict(), imagined: true}
}

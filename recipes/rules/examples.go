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
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
)

// SelfTest returns an error if the rule misses one of the examples in catches, or matches one in passes.
func (r *Rule) SelfTest() error {
	shown := func(example string) string { return "`" + text.Clip(text.Plain(secrets.Redact(example)), 200) + "`" }

	if err := r.validateAtApply(); err != nil {
		return err
	}
	for _, example := range r.Catches {
		if !r.matchesExample(example) {
			return engine.Faultf("catches", "it does not catch its example %s; widen the rule, or correct catches",
				shown(example))
		}
	}
	for _, example := range r.Passes {
		if r.matchesExample(example) {
			return engine.Faultf("passes", "it catches %s, which passes says that it should not; "+
				"narrow the rule, or correct passes", shown(example))
		}
	}
	return nil
}

// exampleProject returns the folder in which examples are tried. It does not exist, so that an example comes out the
// same on every machine.
func exampleProject() string {
	return filepath.Join(filepath.VolumeName(os.TempDir())+string(filepath.Separator), "sentinela-example", "project")
}

// matchesExample reports whether the rule's conditions hold of an example. What an example stands for follows from the
// conditions: it is a prompt, a list of changed files, a tool's input as JSON, a command line, text that an edit adds,
// the path of a file, or the value of the one field in input.
func (r *Rule) matchesExample(example string) bool {
	names := examplePaths(example)
	e := r.exampleEvaluator(hook.ToolCall{Name: "Bash", Input: inputWith("command", example)}, "")

	switch {
	case r.isOnPrompt():
		e = r.exampleEvaluator(hook.ToolCall{}, example)
	case r.isAboutChanges() && len(r.commands()) == 0:
		return len(e.matchChangedFiles(names, exampleProject())) > 0
	case len(r.Input) > 0 && gjson.Valid(example) && gjson.Parse(example).IsObject():
		e = r.exampleEvaluator(hook.ToolCall{Name: exampleTool(example), Input: example}, "")
	case len(r.commands()) > 0: // The example is a command line.
	case r.isAboutAddedLines() && len(e.call.Effects().Edits) == 0: // The example is the added text itself.
		return e.describeAddition(effects.Edit{Text: example}) != ""
	case r.isAboutFiles() && !r.isAboutAddedLines() && len(names) == 1:
		e = r.exampleEvaluator(hook.ToolCall{Name: "Write", Input: inputWith("file_path", names[0])}, "")
	case len(r.Input) == 1 && !r.isAboutFiles():
		field, _, _ := strings.Cut(r.Input[0], "=")
		e = r.exampleEvaluator(hook.ToolCall{Input: inputWith(field, example)}, "")
	case !r.runsForAnyOf(engine.ShellTools):
		return false
	}

	_, holds := e.match()
	return holds && (!r.Allow || e.isSafeToAllow())
}

// examplePaths reads an example as paths in the example project, separated by spaces. A path that holds a space stands
// in quotes.
func examplePaths(example string) []string {
	names := strings.Fields(example)
	if words, ok := shellwords.Split(example); ok && strings.ContainsAny(example, `'"`) {
		names = words
	}

	return lists.Map(names, func(name string) string { return paths.Join(exampleProject(), paths.ExpandHome(name)) })
}

// exampleTool returns the name of a tool that takes an input with these fields.
func exampleTool(input string) string {
	switch {
	case gjson.Get(input, "command").Exists():
		return "Bash"
	case gjson.Get(input, "new_string").Exists():
		return "Edit"
	}
	return "Write"
}

// inputWith returns a tool's input, as JSON, with one field.
func inputWith(field, value string) string {
	input, _ := sjson.Set("{}", gjson.Escape(field), value) // An escaped path is always valid.
	return input
}

// exampleEvaluator returns an evaluator for a made-up tool call or prompt in the example project.
func (r *Rule) exampleEvaluator(tool hook.ToolCall, prompt string) evaluator {
	payload := hook.Payload{Raw: "{}", Event: r.eventName(), Cwd: exampleProject(), Prompt: prompt, Tool: tool}
	call := engine.NewCall(payload.WithInput(cmp.Or(tool.Input, "{}")), exampleProject())
	return evaluator{Rule: r, call: call, isExample: true}
}

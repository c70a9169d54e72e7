package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/engine/formatting"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
)

// maxScriptOutput limits how much of a script's output is passed on.
const maxScriptOutput = 2 * text.MaxOutput

// takesFiles reports whether the script has the placeholder {files}.
func (r *Rule) takesFiles() bool { return toolchain.TakesFiles(r.Script) }

// withFiles completes a match with the files that the action needs: those for a script's {files}, or the names of the
// changed files that are new or lack a partner, which the agent could not tell otherwise.
func (e *evaluator) withFiles(found match) match {
	switch {
	case e.narrowsFiles() && len(found.files) > 0:
		names := strings.Join(namesFrom(e.call.Root(), found.files), ", ")
		found.detail = "\nThis is about " + text.Clip(text.Plain(names), 500) + "."
	case e.takesFiles() && !e.isAboutChanges():
		matches := e.fileFilter()
		for _, use := range e.touchedFiles(e.effects()).Accesses {
			if matches(use.Path) {
				found.files = append(found.files, use.Path)
			}
		}
	}

	// A file that has been deleted cannot be checked, but one that a tool is about to create may be judged by name.
	isGone := func(file string) bool { return !paths.IsFile(file) && file != e.call.Tool.Path }
	found.files = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(found.files))), isGone)
	return found
}

// namesFrom spells files from a folder.
func namesFrom(root string, files []string) []string {
	root = paths.Physical(root)
	return lists.Map(files, func(file string) string { return paths.Display(root, paths.Physical(file)) })
}

// runScript takes the action run. The script gets what tutorials on hooks lead people to expect: variables such as
// FILE_PATH, a failing status that blocks, and output that the model reads.
//
// The script runs once in each working tree that the call acts on. The first denial or error is returned, or else the
// first reply that says anything.
func (r *Rule) runScript(pass *engine.Pass, found match) (reply hook.Reply, err error) {
	if r.takesFiles() && len(found.files) == 0 {
		return hook.Reply{}, nil
	}
	if pass.Probe {
		pass.WouldRun(r.Script)
		return hook.Reply{}, nil
	}

	// A script such as a linter must see the files as the formatters leave them.
	if pass.Event.IsOneOf(hook.PostToolUse, hook.PostToolBatch, hook.Stop) {
		if err := formatting.Await(pass); err != nil {
			return hook.Reply{}, err
		}
	}

	for _, root := range scriptRoots(pass, found) {
		said, err := r.runScriptAt(pass, root, found)
		if err != nil || said.Decision == hook.Deny {
			return said, err
		}
		reply = cmp.Or(reply, said)
	}
	return reply, nil
}

// scriptRoots lists the folders in which the script runs: one for each working tree that the matched commands act on
// or, for a file tool, one in the working tree that holds its file.
func scriptRoots(pass *engine.Pass, found match) (scriptRoots []string) {
	for _, command := range found.commands {
		if root := scriptRootFor(pass, cmp.Or(command.GitCwd, command.Dir)); !slices.Contains(scriptRoots, root) {
			scriptRoots = append(scriptRoots, root)
		}
	}
	if scriptRoots != nil {
		return scriptRoots
	}

	if filepath.IsAbs(found.file) && pass.RootFor(filepath.Dir(found.file)) != pass.Project {
		return []string{pass.RootFor(filepath.Dir(found.file))}
	}
	return []string{pass.Root()}
}

// scriptRootFor returns the project's folder in the working tree that holds dir. If dir is in another repository, as
// after `cd ../lib`, it returns the top of that repository.
func scriptRootFor(pass *engine.Pass, dir string) string {
	if !shell.Known(dir) || !paths.IsDir(dir) {
		return pass.Root()
	}

	dir = filepath.Clean(dir)
	root := pass.RootFor(dir)
	switch top := repo.Find(paths.Physical(dir)).Top; {
	case top == "":
		return pass.Root()
	case !paths.Inside(top, paths.Physical(root)) || !paths.IsDir(root):
		return top
	}
	return root
}

// runScriptAt runs the script in one folder, and turns its status and output into a reply.
func (r *Rule) runScriptAt(pass *engine.Pass, root string, found match) (hook.Reply, error) {
	stdout, result, err := r.scriptCommand(pass, root, found).RunApart()
	if err != nil {
		return hook.Reply{}, err
	}
	if result.TimedOut {
		return hook.Reply{}, fmt.Errorf("`%s` timed out after %v; raise the rule's timeout if it needs longer",
			r.Script, engine.Seconds(r.Timeout))
	}

	said, isJSON := parseJSONReply(stdout)
	switch {
	case !isJSON:
		return r.replyFromStatus(pass, result, strings.TrimSpace(stdout)+"\n"+result.Output)
	case result.Failed() || said.Decision == hook.Deny:
		// A denial in JSON counts as a failing status, so that both take the route that the event allows.
		result.Code = max(result.Code, 1)
		reply, err := r.replyFromStatus(pass, result, cmp.Or(said.Reason, said.Context, result.Output))
		reply.Terminal = said.Terminal
		reply.Halt = said.Halt
		reply.HaltReason = said.HaltReason
		return reply, err
	}
	return said, nil
}

// scriptCommand prepares the script's process, which gets the client's payload on its standard input.
func (r *Rule) scriptCommand(pass *engine.Pass, root string, found match) proc.Command {
	exitCode := ""
	if code, known := pass.ExitCode(); known {
		exitCode = strconv.Itoa(code)
	}

	files := namesFrom(root, found.files)
	command := toolchain.Script(pass.Context, r.Script, root, engine.Seconds(r.Timeout), files...)
	command.Stdin = pass.Raw
	command.Env = append(command.Env, "FILE_PATH="+found.file, "TOOL_NAME="+pass.Tool.Name, "EXIT_CODE="+exitCode)
	return command
}

// replyFromStatus turns a script's status and text into the strongest reply that the event allows: a denial if the
// script failed, or else context for the model, or else a message for the user. A failure that could reach nobody is
// returned as an error.
func (r *Rule) replyFromStatus(pass *engine.Pass, result proc.Result, output string) (hook.Reply, error) {
	const cannotStart = 126 // From this status up, the shell could not start the program, or a signal ended it.

	output = text.Trim(output, maxScriptOutput)
	if result.Failed() && (output == "" || result.Code >= cannotStart) {
		output = strings.TrimSpace(fmt.Sprintf("`%s` ended with status %d.\n%s", r.Script, result.Code, output))
	}

	switch event := r.event(); {
	case result.Failed() && event.Blocks:
		return engine.Deny("Rule %s: %s", pass.Check.Name, output), nil
	case event.Context && !event.SendsBack(): // On Stop, context would keep the agent from stopping.
		return hook.Reply{Context: output}, nil
	case result.Failed() && !event.Message:
		return hook.Reply{}, fmt.Errorf("status %d: %s", result.Code, output)
	}
	return hook.Reply{Message: output}, nil
}

// parseJSONReply reads a script's output as a reply in the client's protocol. It also accepts the fields outside
// hookSpecificOutput, where tutorials often put them. It reports false for any other output, such as a linter's report
// in JSON.
//
// A script's "allow" counts only as no objection, because only an allow rule may skip the user's permission prompt.
func parseJSONReply(stdout string) (reply hook.Reply, isJSON bool) {
	if !json.Valid([]byte(stdout)) {
		return reply, false
	}
	answer := gjson.Parse(stdout)
	field := func(name string) string {
		return cmp.Or(answer.Get("hookSpecificOutput."+name).String(), answer.Get(name).String())
	}

	reply = hook.Reply{
		Context:  field("additionalContext"),
		Message:  field("systemMessage"),
		Terminal: field("terminalSequence"),
	}
	if input := answer.Get("hookSpecificOutput.updatedInput"); input.IsObject() {
		reply.Input = input.Raw
	}
	if field("continue") == "false" {
		reply.Halt = true
		reply.HaltReason = field("stopReason")
	}

	decision := cmp.Or(field("permissionDecision"), field("decision.behavior"), field("decision"))
	switch decision {
	case "deny", "block":
		reply.Decision = hook.Deny
	case "ask":
		reply.Decision = hook.Ask
	}
	if reply.Decision != "" {
		reply.Reason = cmp.Or(field("permissionDecisionReason"), field("decision.message"), field("reason"))
	}

	hasKnownField := reply != hook.Reply{} || decision != "" || field("continue") != ""
	return reply, hasKnownField || strings.TrimSpace(stdout) == "{}"
}

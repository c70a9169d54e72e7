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
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain/script"
	"sentinela/recipes/checks"
)

const maxScriptOutput = 2 * text.MaxOutput

// runScript gives a script what tutorials promise: variables, a status that blocks, and output that the model reads.
func (r *Rule) runScript(pass *engine.Pass, m match) (reply hook.Reply, err error) {
	if pass.Probe {
		pass.WouldRun(r.Script)
		return hook.Reply{}, nil
	}

	if pass.Event == hook.PostToolUse || pass.Event == hook.PostToolBatch || pass.Event == hook.Stop {
		if err := checks.AwaitFormatters(pass); err != nil {
			return hook.Reply{}, err
		}
	}

	for _, root := range roots(pass, m) {
		said, err := r.runScriptAt(pass, root, m.file)
		if err != nil || said.Decision == hook.Deny {
			return said, err
		}
		reply = cmp.Or(reply, said)
	}
	return reply, nil
}

// roots lists the working trees that the matched commands act on or, for a file tool, the one that holds its file.
func roots(pass *engine.Pass, m match) (roots []string) {
	for _, command := range m.commands {
		if root := rootOf(pass, cmp.Or(command.GitCwd, command.Dir)); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	if roots != nil {
		return roots
	}

	if filepath.IsAbs(m.file) && pass.RootFor(filepath.Dir(m.file)) != pass.Project {
		return []string{pass.RootFor(filepath.Dir(m.file))}
	}
	return []string{pass.Root()}
}

// rootOf returns the project's folder in the working tree that holds dir or, in another repository, the top of that.
func rootOf(pass *engine.Pass, dir string) string {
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

func (r *Rule) runScriptAt(pass *engine.Pass, root, file string) (hook.Reply, error) {
	stdout, result, err := r.scriptCommand(pass, root, file).RunApart()
	if err != nil {
		return hook.Reply{}, err
	}
	if result.TimedOut {
		return hook.Reply{}, fmt.Errorf("`%s` timed out after %v; raise the rule's timeout if it needs longer",
			r.Script, engine.Seconds(r.Timeout))
	}

	said, isJSON := scriptReply(stdout)
	switch {
	case !isJSON:
		return r.plainReply(pass, result, strings.TrimSpace(stdout)+"\n"+result.Output)
	case result.Failed() || said.Decision == hook.Deny:
		result.Code = max(result.Code, 1)
		reply, err := r.plainReply(pass, result, cmp.Or(said.Reason, said.Context, result.Output))
		reply.Terminal = said.Terminal
		reply.Halt = said.Halt
		reply.HaltReason = said.HaltReason
		return reply, err
	}
	return said, nil
}

func (r *Rule) scriptCommand(pass *engine.Pass, root, file string) proc.Command {
	exitCode := ""
	if code, known := pass.ExitCode(); known {
		exitCode = strconv.Itoa(code)
	}

	command := script.Command(pass.Context, r.Script, root, engine.Seconds(r.Timeout))
	command.Stdin = pass.Raw
	command.Env = append(command.Env, "FILE_PATH="+file, "TOOL_NAME="+pass.Tool.Name, "EXIT_CODE="+exitCode)
	return command
}

// plainReply takes a script's status and text to whoever the event lets them reach.
func (r *Rule) plainReply(pass *engine.Pass, result proc.Result, output string) (hook.Reply, error) {
	const cannotStart = 126

	output = text.Trim(output, maxScriptOutput)
	if result.Failed() && (output == "" || result.Code >= cannotStart) {
		output = strings.TrimSpace(fmt.Sprintf("`%s` ended with status %d.\n%s", r.Script, result.Code, output))
	}

	switch event := r.event(); {
	case result.Failed() && event.Blocks:
		return engine.Deny("Rule %s: %s", pass.Check.Name, output), nil
	case event.Context && !event.SendsBack(): // there, context would keep the agent from stopping
		return hook.Reply{Context: output}, nil
	case result.Failed() && !event.Message:
		return hook.Reply{}, fmt.Errorf("status %d: %s", result.Code, output)
	}
	return hook.Reply{Message: output}, nil
}

// scriptReply reads output that speaks the client's protocol, or a tutorial's version of it.
// A script's "allow" is no objection: only an allow rule skips the user's prompt.
func scriptReply(stdout string) (reply hook.Reply, isJSON bool) {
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

	return reply, reply != hook.Reply{} || decision+field("continue") != "" || strings.TrimSpace(stdout) == "{}"
}

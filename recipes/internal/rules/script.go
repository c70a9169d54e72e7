package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/checks"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/script"
	"sentinela/recipes/internal/text"
)

const maxScriptOutput = 2 * text.MaxOutput

// runScript gives a script what tutorials promise: variables, a status that blocks, and output that the model reads.
func (r *Rule) runScript(pass *engine.Pass, file string) (hook.Reply, error) {
	if pass.Probe {
		pass.WouldRun(r.Script)
		return hook.Reply{}, nil
	}

	if pass.Event == "PostToolUse" || pass.Event == "PostToolBatch" || pass.Event == "Stop" {
		if err := checks.AwaitFormatters(pass); err != nil {
			return hook.Reply{}, err
		}
	}

	stdout, result, err := r.scriptCommand(pass, file).RunApart()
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

func (r *Rule) scriptCommand(pass *engine.Pass, file string) proc.Command {
	exitCode := ""
	if code, known := pass.ExitCode(); known {
		exitCode = strconv.Itoa(code)
	}

	command := script.Command(pass.Context, r.Script, pass.Root(), engine.Seconds(r.Timeout))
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

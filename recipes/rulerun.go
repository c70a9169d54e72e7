package recipes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/recipes/hook"
)

// runScript gives a script what tutorials promise: variables, a non-zero status that blocks, and output that the model reads.
func runScript(c *call, file string) (hook.Reply, error) {
	if c.dry {
		c.explain("would run: %s", c.text("run"))
		return hook.Reply{}, nil
	}
	event, _ := hook.FindEvent(c.Event)
	if event.Name == "PostToolUse" || event.Name == "PostToolBatch" || event.Name == "Stop" {
		unlock, err := c.holdFiles()
		if err != nil {
			return hook.Reply{}, err
		}
		defer unlock()
	}
	exitCode := ""
	if code, known := c.ExitCode(); known {
		exitCode = strconv.Itoa(code)
	}
	command := userCommand(c.text("run"), c.root(), c.timeout())
	command.Stdin, command.Env = c.Raw, append(command.Env, "FILE_PATH="+file, "TOOL_NAME="+c.Tool.Name, "EXIT_CODE="+exitCode)
	stdout, result, err := command.RunApart()
	if err != nil {
		return hook.Reply{}, err
	}
	if result.TimedOut {
		return hook.Reply{}, fmt.Errorf("`%s` timed out after %v; raise the rule's timeout if it needs longer", c.text("run"), c.timeout())
	}
	said := scriptReply(stdout)
	output, failed := trim(strings.TrimSpace(stdout)+"\n"+result.Output, 2*maxOutput), result.Failed() ||
		said != nil && said.Decision == hook.Deny
	switch {
	case said != nil && failed:
		output = cmp.Or(said.Reason, said.Context, trim(result.Output, 2*maxOutput))
	case said != nil:
		return *said, nil
	}
	const cannotStart = 126
	if failed && (output == "" || result.Code >= cannotStart) {
		output = strings.TrimSpace(fmt.Sprintf("Rule %s: `%s` ended with status %d.\n%s", c.Name, c.text("run"), result.Code, output))
	}
	switch {
	case failed && event.Blocks:
		return hook.Reply{Decision: hook.Deny, Reason: output}, nil
	case event.Context && !sendsBack(event.Name): // there, context would keep the agent from stopping
		return hook.Reply{Context: output}, nil
	case failed && !event.Message:
		return hook.Reply{}, fmt.Errorf("status %d: %s", result.Code, output)
	}
	return hook.Reply{Message: output}, nil
}

// scriptReply reads output that speaks the client's protocol, or a tutorial's version of it. For any other it returns nil.
func scriptReply(stdout string) *hook.Reply {
	answer, speaks := gjson.Parse(stdout), strings.TrimSpace(stdout) == "{}"
	field := func(name string) string {
		value := cmp.Or(answer.Get("hookSpecificOutput."+name).String(), answer.Get(name).String())
		speaks = speaks || value != ""
		return value
	}
	reply := hook.Reply{Context: field("additionalContext"), Message: field("systemMessage"),
		Reason: cmp.Or(field("permissionDecisionReason"), field("reason"), field("stopReason"))}
	switch decision, goOn := cmp.Or(field("permissionDecision"), field("decision")), field("continue"); {
	case !speaks || !json.Valid([]byte(stdout)):
		return nil
	case decision == "deny" || decision == "block" || goOn == "false":
		reply.Decision = hook.Deny
	case decision == "ask":
		reply.Decision = hook.Ask
	default:
		reply.Reason = "" // its "allow" is no objection: only an allow rule skips the user's prompt
	}
	return &reply
}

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
	said := scriptReply(stdout, c.Event)
	output := trim(strings.TrimSpace(stdout)+"\n"+result.Output, 2*maxOutput)
	failed := result.Failed() || said != nil && said.Decision == hook.Deny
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
func scriptReply(stdout, event string) *hook.Reply {
	answer := gjson.Parse(stdout)
	field := func(name string) string {
		return cmp.Or(answer.Get("hookSpecificOutput."+name).String(), answer.Get(name).String())
	}
	reply := hook.Reply{Context: field("additionalContext"), Message: field("systemMessage")}
	if input := answer.Get("hookSpecificOutput.updatedInput"); input.IsObject() {
		reply.Input = input.Raw
	}
	decision, goOn := cmp.Or(field("permissionDecision"), field("decision.behavior"), field("decision")), field("continue")
	reason := cmp.Or(field("permissionDecisionReason"), field("decision.message"), field("reason"), field("stopReason"))
	switch {
	case !json.Valid([]byte(stdout)), reply == hook.Reply{} && decision+goOn == "" && strings.TrimSpace(stdout) != "{}":
		return nil
	case goOn == "false" && sendsBack(event): // to block there would keep the agent going
		reply = hook.Reply{Message: reason}
	case decision == "deny" || decision == "block" || goOn == "false":
		reply.Decision, reply.Reason = hook.Deny, reason
	case decision == "ask":
		reply.Decision, reply.Reason = hook.Ask, reason
	}
	return &reply // its "allow" is no objection: only an allow rule skips the user's prompt
}

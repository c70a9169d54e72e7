package recipes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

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
	result, err := command.Run()
	if err != nil {
		return hook.Reply{}, err
	}
	if result.TimedOut {
		return hook.Reply{}, fmt.Errorf("`%s` timed out after %v; raise the rule's timeout if it needs longer", c.text("run"), c.timeout())
	}
	output, failed := trim(result.Output, 2*maxOutput), result.Failed()
	if json.Valid([]byte(result.Output)) { // a script that speaks the client's protocol, or a tutorial's version of it
		answer := gjson.Parse(result.Output)
		field := func(name string) string {
			return cmp.Or(answer.Get("hookSpecificOutput."+name).Str, answer.Get(name).Str)
		}
		failed = failed || field("decision") == "block" || field("permissionDecision") == "deny"
		output = cmp.Or(field("permissionDecisionReason"), field("reason"), field("additionalContext"), output)
	}
	if failed {
		output = cmp.Or(output, fmt.Sprintf("Rule %s: `%s` ended with status %d.", c.Name, c.text("run"), result.Code))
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

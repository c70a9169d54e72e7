package settings

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
)

// hookFaults lists the entries under "hooks" that the client rejects, and blocking hooks that stand anywhere else in
// the file.
func hookFaults(root Node) []Fault {
	var c hookChecker
	for _, member := range root.Members() {
		switch member.Key {
		case "hooks":
			c.checkHooks(member)
		// The keys under these are the user's own names, so the client does not search them for hooks.
		case "env", "mcpServers", "pluginConfigs", "enabledPlugins", "extraKnownMarketplaces":
		default:
			c.checkMisplaced(member, 0, false)
		}
	}
	return c.faults
}

// hookChecker collects the faults in a file's hooks. A fatal argument says whether a fault in that place makes the
// client discard the whole file.
type hookChecker struct{ faults []Fault }

// report records a fault of shape at a node.
func (c *hookChecker) report(at Node, fatal bool, problem, fix string) {
	c.faults = append(c.faults, badShape(at, fatal, problem, fix))
}

// checkFields reports the members of n whose values do not have the known shapes. It leaves the type of n itself to
// the caller.
func (c *hookChecker) checkFields(n Node, known fields, fatal bool) {
	for _, wrong := range (Shape{Fields: object(known).Fields}).mismatches(n, "") {
		c.faults = append(c.faults, wrong.fault(fatal))
	}
}

func isEvent(name string) bool {
	_, known := hook.FindEvent(hook.EventName(name))
	return known
}

// isGuardEvent reports whether the event's hooks can stop a tool call. Rather than run without such a hook, the client
// discards the whole file when one is malformed.
func isGuardEvent(event hook.EventName) bool {
	return event == hook.PreToolUse || event == hook.PermissionRequest || event == hook.PreSkillShellCommand
}

// checkHooks checks the value of the "hooks" key.
func (c *hookChecker) checkHooks(hooks Node) {
	if !hooks.IsObject() && !isEmpty(hooks) {
		fatal := slices.ContainsFunc(hooks.Elements(), Node.IsObject)
		c.report(hooks, fatal, `"hooks" must be an object`, `write "hooks": {"EventName": [{"hooks": [...]}]}`)
	}
	if hooks.Member("matcher").Exists() && isGroup(hooks) {
		c.report(hooks, true, "a matcher group without an event",
			`put it in a list under an event's name, such as "PreToolUse"`)
	}

	for _, event := range hooks.Members() {
		switch {
		case !isEvent(event.Key):
			c.checkMisplaced(event, 0, event.IsArray())
		case event.IsArray():
			for _, group := range event.Elements() {
				c.checkGroup(group, isGuardEvent(hook.EventName(event.Key)))
				c.checkMisplaced(group, maxMisplacedDepth-1, true)
			}
		case event.Type != gjson.Null:
			c.report(event, isGuardEvent(hook.EventName(event.Key)), event.Key+" must be a list of groups",
				`write [{"hooks": [{"type": "command", "command": "..."}]}]`)
			c.checkMisplaced(event, 0, true, event.Key)
		}
	}
}

// isEmpty reports whether a value is null or [], which the client accepts wherever hooks could stand.
func isEmpty(n Node) bool { return n.Type == gjson.Null || n.IsArray() && len(n.Elements()) == 0 }

// IsFlat reports whether a group holds a command itself, where the client expects a list of handlers.
func IsFlat(group Node) bool {
	return !group.Member("hooks").Exists() &&
		(group.Member("command").Exists() || group.Member("type").Exists())
}

// nesting is the fix for a group that has no list of handlers.
const nesting = `write {"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}`

// FlatEntry returns the fault of a group for which [IsFlat] holds.
func FlatEntry(group Node, fatal bool) Fault {
	const problem = `flat entry without the inner "hooks" list`
	return Fault{Code: "flat-entry", Offset: group.Start, Problem: problem, Fix: nesting, Fatal: fatal}
}

// checkGroup checks one element of an event's list: a matcher and its handlers.
func (c *hookChecker) checkGroup(group Node, fatal bool) {
	switch handlers := group.Member("hooks"); {
	case IsFlat(group):
		c.faults = append(c.faults, FlatEntry(group, fatal))
	case !handlers.IsArray():
		c.report(group, fatal, `this entry needs a "hooks" list`, nesting)
	default:
		for _, handler := range handlers.Elements() {
			c.checkHandler(handler, fatal)
		}
	}
	c.checkFields(group, fields{"matcher": aString()}, fatal)
}

// checkHandler checks that a handler has a known type, and the fields that this type needs.
func (c *hookChecker) checkHandler(handler Node, fatal bool) {
	const fix = `write {"type": "command", "command": "..."}`
	known := fields{"timeout": positive("number"), "if statusMessage": aString(), "once": boolean()}

	var required []string
	switch kind := handler.Member("type"); {
	case kind.Str == "command":
		required = []string{"command"}
		known["args"] = stringList()
		known["async asyncRewake"] = boolean()
		known["shell"] = oneOf("bash", "powershell")
		known["onFailure"] = oneOf("block", "continue")
	case kind.Str == "http":
		required = []string{"url"}
		known["headers"] = ofType("object")
		known["allowedEnvVars"] = stringList()
		known["onFailure"] = oneOf("block", "continue")
		c.checkURL(handler.Member("url"), fatal)
	case kind.Str == "mcp_tool":
		required = []string{"server", "tool"}
	case kind.Str == "prompt", kind.Str == "agent":
		required = []string{"prompt"}
	case kind.Exists():
		c.report(kind, fatal, "unknown handler type "+kind.Raw, fix)
		return
	default:
		c.report(handler, fatal, `this handler has no "type"`, fix)
		return
	}

	for _, key := range required {
		known[key] = aString()
		if !handler.Member(key).Exists() {
			c.report(handler, fatal, fmt.Sprintf("this handler has no %q", key), "add it")
		}
	}
	c.checkFields(handler, known, fatal)
}

func (c *hookChecker) checkURL(value Node, fatal bool) {
	if address, err := url.Parse(value.Str); value.Type == gjson.String && (err != nil || !address.IsAbs()) {
		c.report(value, fatal, `"url" must be a full URL`, "start it with http:// or https://")
	}
}

// maxMisplacedDepth is how many levels deep the client looks for misplaced hooks.
const maxMisplacedDepth = 4

// isGroup reports whether a value looks like a matcher group, with handlers under its "hooks" key.
func isGroup(n Node) bool {
	handlers := n.Member("hooks")
	return len(handlers.Elements()) > 0 || handlers.Member("type").Exists()
}

// checkMisplaced reports data that looks like a blocking hook in a place where the client runs none, such as a
// "PreToolUse" key at the top level. The client discards a file that has any.
//
// A group is harmless under the name of an event that cannot stop a tool call. The keys in reported already have a
// fault, and do not get a second one.
func (c *hookChecker) checkMisplaced(n Node, depth int, harmless bool, reported ...string) {
	const fix = `move it under "hooks" and an event's name, or take it out of the file`
	switch {
	case depth > maxMisplacedDepth || n.Type == gjson.Null:
	case isGuardEvent(hook.EventName(n.Key)) && !slices.Contains(reported, n.Key):
		if !isEmpty(n) {
			c.report(n, true, fmt.Sprintf("%q is out of place", n.Key), fix)
		}
	case n.Type != gjson.JSON || !strings.Contains(n.Raw, "{"): // A value with no object in it cannot hold a hook.
	case !harmless && !isEvent(n.Key) && isGroup(n):
		c.report(n, true, "a hook group is out of place", fix)
	default:
		for _, child := range append(n.Members(), n.Elements()...) { // One of the two is empty.
			c.checkMisplaced(child, depth+1, harmless || isEvent(n.Key))
		}
	}
}

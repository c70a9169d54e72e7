package settings

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
)

// hookFaults lists the entries under "hooks" that the client rejects, and guards that stand anywhere else.
func hookFaults(root Node) []Fault {
	var c hookChecker
	for _, member := range root.Members() {
		switch member.Key {
		case "hooks":
			c.hooks(member)
		case "env", "mcpServers", "pluginConfigs", "enabledPlugins", "extraKnownMarketplaces":
		default:
			c.stray(member, 0, false)
		}
	}
	return c.faults
}

type hookChecker struct{ faults []Fault }

func (c *hookChecker) bad(at Node, fatal bool, problem, fix string) {
	c.faults = append(c.faults, Fault{Code: "bad-shape", Offset: at.Start, Problem: problem, Fix: fix, Fatal: fatal})
}

func (c *hookChecker) fields(n Node, known fields, fatal bool) {
	for _, wrong := range object(known).misfits(n) {
		fault := wrong.fault()
		fault.Fatal = fatal
		c.faults = append(c.faults, fault)
	}
}

func isEvent(name string) bool {
	_, known := hook.FindEvent(hook.EventName(name))
	return known
}

// guards reports whether the client would rather drop the file than one of this event's hooks.
func guards(event hook.EventName) bool {
	return event == hook.PreToolUse || event == hook.PermissionRequest || event == hook.PreSkillShellCommand
}

func (c *hookChecker) hooks(hooks Node) {
	if hooks.Type != gjson.Null && !hooks.IsObject() && (!hooks.IsArray() || len(hooks.Elements()) > 0) {
		fatal := slices.ContainsFunc(hooks.Elements(), Node.IsObject)
		c.bad(hooks, fatal, `"hooks" must be an object`, `write "hooks": {"EventName": [{"hooks": [...]}]}`)
	}
	if hooks.Member("matcher").Exists() && isGroup(hooks) {
		c.bad(hooks, true, "a matcher group without an event",
			`put it in a list under an event's name, such as "PreToolUse"`)
	}

	for _, event := range hooks.Members() {
		switch {
		case !isEvent(event.Key):
			c.stray(event, 0, event.IsArray())
		case event.IsArray():
			for _, group := range event.Elements() {
				c.group(group, guards(hook.EventName(event.Key)))
				c.stray(group, maxStrayDepth-1, true)
			}
		case event.Type != gjson.Null:
			c.bad(event, guards(hook.EventName(event.Key)), event.Key+" must be a list of groups",
				`write [{"hooks": [{"type": "command", "command": "..."}]}]`)
			c.stray(event, 0, true, event.Key)
		}
	}
}

// IsFlat reports whether a group holds a command itself, where the client expects a list of handlers.
func IsFlat(group Node) bool {
	return !group.Member("hooks").Exists() &&
		(group.Member("command").Exists() || group.Member("type").Exists())
}

func (c *hookChecker) group(group Node, fatal bool) {
	const nesting = `write {"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}`
	switch handlers := group.Member("hooks"); {
	case IsFlat(group):
		c.faults = append(c.faults, Fault{
			Code:    "flat-entry",
			Offset:  group.Start,
			Problem: `flat entry without the inner "hooks" list`,
			Fix:     nesting,
			Fatal:   fatal,
		})
	case !handlers.IsArray():
		c.bad(group, fatal, `this entry needs a "hooks" list`, nesting)
	default:
		for _, handler := range handlers.Elements() {
			c.handler(handler, fatal)
		}
	}
	c.fields(group, fields{"matcher": aString()}, fatal)
}

func (c *hookChecker) handler(handler Node, fatal bool) {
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
		c.url(handler.Member("url"), fatal)
	case kind.Str == "mcp_tool":
		required = []string{"server", "tool"}
	case kind.Str == "prompt", kind.Str == "agent":
		required = []string{"prompt"}
	case kind.Exists():
		c.bad(kind, fatal, "unknown handler type "+kind.Raw, fix)
		return
	default:
		c.bad(handler, fatal, `this handler has no "type"`, fix)
		return
	}

	for _, key := range required {
		known[key] = aString()
		if !handler.Member(key).Exists() {
			c.bad(handler, fatal, fmt.Sprintf("this handler has no %q", key), "add it")
		}
	}
	c.fields(handler, known, fatal)
}

func (c *hookChecker) url(value Node, fatal bool) {
	if address, err := url.Parse(value.Str); value.Type == gjson.String && (err != nil || !address.IsAbs()) {
		c.bad(value, fatal, `"url" must be a full URL`, "start it with http:// or https://")
	}
}

const maxStrayDepth = 4

func isGroup(n Node) bool {
	handlers := n.Member("hooks")
	return len(handlers.Elements()) > 0 || handlers.Member("type").Exists()
}

// stray finds data that looks like a guard in a place where the client runs none.
// Groups are harmless under the name of an event that guards nothing.
func (c *hookChecker) stray(n Node, depth int, harmless bool, reported ...string) {
	const fix = `move it under "hooks" and an event's name, or take it out of the file`
	switch {
	case depth > maxStrayDepth || n.Type == gjson.Null:
	case guards(hook.EventName(n.Key)) && !slices.Contains(reported, n.Key):
		if !n.IsArray() || len(n.Elements()) > 0 {
			c.bad(n, true, fmt.Sprintf("%q is out of place", n.Key), fix)
		}
	case n.Type != gjson.JSON || !strings.Contains(n.Raw, "{"):
	case !harmless && !isEvent(n.Key) && isGroup(n):
		c.bad(n, true, "a hook group is out of place", fix)
	default:
		children := n.Members()
		if n.IsArray() {
			children = n.Elements()
		}
		for _, child := range children {
			c.stray(child, depth+1, harmless || isEvent(n.Key))
		}
	}
}

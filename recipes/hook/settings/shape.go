package settings

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Faults lists the entries and values under root that the client rejects. Each rule here was measured on the client,
// and the real-client suite checks it.
func Faults(root Node) []Fault {
	var c checker
	c.fields(root, knownSettings(), true)
	c.fields(root.Member("permissions"), knownPermissions(), true)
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

type checker struct{ faults []Fault }

func (c *checker) bad(at Node, fatal bool, problem, mend string) {
	c.faults = append(c.faults, Fault{Code: "bad-shape", Offset: at.Start, Problem: problem, Mend: mend, Fatal: fatal})
}

// guards reports whether the client would rather drop the file than one of this event's hooks.
func guards(event string) bool {
	return event == "PreToolUse" || event == "PermissionRequest" || event == "PreSkillShellCommand"
}

func (c *checker) hooks(hooks Node) {
	if hooks.Type != gjson.Null && !hooks.IsObject() && (!hooks.IsArray() || len(hooks.Elements()) > 0) {
		fatal := slices.ContainsFunc(hooks.Elements(), Node.IsObject)
		c.bad(hooks, fatal, `"hooks" must be an object`, `write "hooks": {"EventName": [{"hooks": [...]}]}`)
	}
	if hooks.Member("matcher").Exists() && isGroup(hooks) {
		c.bad(hooks, true, "a matcher group without an event", `put it in a list under an event's name, such as "PreToolUse"`)
	}
	for _, event := range hooks.Members() {
		switch {
		case !isEvent(event.Key):
			c.stray(event, 0, event.IsArray())
		case event.IsArray():
			for _, group := range event.Elements() {
				c.group(group, guards(event.Key))
				c.stray(group, maxStrayDepth-1, true)
			}
		case event.Type != gjson.Null:
			c.bad(event, guards(event.Key), event.Key+" must be a list of groups",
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

func (c *checker) group(group Node, fatal bool) {
	const nesting = `write {"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}`
	switch handlers := group.Member("hooks"); {
	case IsFlat(group):
		c.faults = append(c.faults, Fault{Code: "flat-entry", Offset: group.Start, Problem: `flat entry without the inner "hooks" list`,
			Mend: nesting, Fatal: fatal})
	case !handlers.IsArray():
		c.bad(group, fatal, `this entry needs a "hooks" list`, nesting)
	default:
		for _, handler := range handlers.Elements() {
			c.handler(handler, fatal)
		}
	}
	c.fields(group, []field{{"matcher", text}}, fatal)
}

func (c *checker) handler(handler Node, fatal bool) {
	var required, optional []field
	switch kind := handler.Member("type"); kind.Str {
	case "command":
		required = []field{{"command", text}}
		optional = []field{{"args", texts}, {"async", boolean}, {"asyncRewake", boolean},
			{"shell", oneOf("bash", "powershell")}, {"onFailure", oneOf("block", "continue")}}
	case "http":
		required = []field{{"url", shape{"a full URL", func(n Node) bool {
			address, err := url.Parse(n.Str)
			return err == nil && address.IsAbs()
		}}}}
		optional = []field{{"headers", object}, {"allowedEnvVars", texts}, {"onFailure", oneOf("block", "continue")}}
	case "mcp_tool":
		required = []field{{"server", text}, {"tool", text}}
	case "prompt", "agent":
		required = []field{{"prompt", text}}
	default:
		problem := `this handler has no "type"`
		if kind.Exists() {
			handler, problem = kind, "unknown handler type "+kind.Raw
		}
		c.bad(handler, fatal, problem, `write {"type": "command", "command": "..."}`)
		return
	}
	for _, f := range required {
		if !handler.Member(f.key).Exists() {
			c.bad(handler, fatal, fmt.Sprintf("this handler has no %q", f.key), "add it")
		}
	}
	common := []field{{"timeout", positive}, {"if", text}, {"statusMessage", text}, {"once", boolean}}
	c.fields(handler, slices.Concat(required, optional, common), fatal)
}

const maxStrayDepth = 4

func isGroup(n Node) bool {
	handlers := n.Member("hooks")
	return len(handlers.Elements()) > 0 || handlers.Member("type").Exists()
}

// stray finds data that looks like a guard in a place where the client runs none.
// Groups are harmless under the name of an event that guards nothing.
func (c *checker) stray(n Node, depth int, harmless bool, reported ...string) {
	const mend = `move it under "hooks" and an event's name, or take it out of the file`
	switch {
	case depth > maxStrayDepth || n.Type == gjson.Null:
	case guards(n.Key) && !slices.Contains(reported, n.Key):
		if !n.IsArray() || len(n.Elements()) > 0 {
			c.bad(n, true, fmt.Sprintf("%q is out of place", n.Key), mend)
		}
	case n.Type != gjson.JSON || !strings.Contains(n.Raw, "{"):
	case !harmless && !isEvent(n.Key) && isGroup(n):
		c.bad(n, true, "a hook group is out of place", mend)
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

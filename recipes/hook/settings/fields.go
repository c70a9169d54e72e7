package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/recipes/hook"
)

type shape struct {
	name string
	fits func(Node) bool
}

type field struct {
	key string
	shape
}

var (
	text     = shape{"a string", isText}
	boolean  = shape{"true or false", Node.IsBool}
	object   = shape{"an object", Node.IsObject}
	list     = shape{"a list", Node.IsArray}
	positive = shape{"a number above 0", func(n Node) bool { return n.Type == gjson.Number && n.Num > 0 }}
	texts    = shape{"a list of strings", func(n Node) bool {
		return n.IsArray() && !slices.ContainsFunc(n.Elements(), func(e Node) bool { return !isText(e) })
	}}
	command = shape{`an object with "type" and "command"`, func(n Node) bool { return n.Member("type").Exists() }}
)

func isText(n Node) bool { return n.Type == gjson.String }

func isEvent(name string) bool {
	_, known := hook.FindEvent(name)
	return known
}

func oneOf(choices ...string) shape {
	return shape{`"` + strings.Join(choices, `" or "`) + `"`, func(n Node) bool { return slices.Contains(choices, n.Str) }}
}

// knownSettings are the common keys in which a wrong type loses the file. The client has more.
func knownSettings() []field {
	return []field{
		{"$schema", text}, {"agent", text}, {"apiKeyHelper", text}, {"autoUpdatesChannel", text}, {"language", text},
		{"model", text}, {"outputStyle", text}, {"plansDirectory", text},
		{"alwaysThinkingEnabled", boolean}, {"disableAllHooks", boolean}, {"enableAllProjectMcpServers", boolean},
		{"includeCoAuthoredBy", boolean}, {"respectGitignore", boolean}, {"spinnerTipsEnabled", boolean},
		{"enabledPlugins", object}, {"env", object}, {"permissions", object}, {"sandbox", object},
		{"availableModels", list}, {"companyAnnouncements", list},
		{"fileSuggestion", command}, {"statusLine", command},
		{"cleanupPeriodDays", positive},
	}
}

func knownPermissions() []field {
	return []field{
		{"allow", list}, {"ask", list}, {"deny", list}, {"additionalDirectories", texts},
		{"disableBypassPermissionsMode", oneOf("disable")},
		{"defaultMode", oneOf("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")},
	}
}

func (c *checker) fields(n Node, fields []field, fatal bool) {
	for _, member := range n.Members() {
		for _, f := range fields {
			if f.key == member.Key && !f.fits(member) {
				c.bad(member, fatal, fmt.Sprintf("%q must be %s", f.key, f.name), "correct the value, or delete the key")
				// The client's permission modes come and go between versions.
				c.faults[len(c.faults)-1].Doubtful = f.key == "defaultMode" && isText(member)
			}
		}
	}
}

// Duplicates lists the keys at or under n that the client never reads because a later one has the same name.
func Duplicates(n Node) (faults []Fault) {
	if n.Type != gjson.JSON || !strings.Contains(n.Raw, "{") {
		return nil
	}
	earlier := map[string]int{}
	for _, child := range n.Children() {
		if offset, seen := earlier[child.Key]; seen && n.IsObject() {
			faults = append(faults, Fault{Code: "duplicate-key", Offset: offset, Mend: "merge this value into the later one",
				Problem: fmt.Sprintf("duplicate key %q: Claude Code reads only the last one", child.Key)})
		}
		earlier[child.Key] = child.Start
		faults = append(faults, Duplicates(child)...)
	}
	return faults
}

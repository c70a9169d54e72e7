package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
)

// checkKeys finds the keys and values that the client ignores while it still loads the file.
func (c *checker) checkKeys() {
	keys := Keys()
	c.checkNames(c.root, keys)

	// Hooks, variables and permission rules have checks of their own.
	delete(keys.Fields, "hooks")
	delete(keys.Fields, "env")
	for _, list := range rule.Lists() {
		delete(keys.Fields["permissions"].Fields, string(list))
	}

	for _, wrong := range keys.mismatches(c.root, "") {
		if fault := wrong.fault(false); wrong.shape.Lenient {
			c.report(wrong.Node, Ignored, "ignored-setting",
				fault.Problem+", so Claude Code 2.1.358 ignores this value", fault.Fix)
		}
	}

	if mode := c.root.Member("permissions").Member("defaultMode"); c.Scope.IgnoresMode(mode.Str) {
		c.report(mode, Ignored, "ignored-setting",
			fmt.Sprintf("Claude Code ignores the mode %q in the %s scope", mode.Str, c.Scope),
			"move it to the user scope, or start the client with --permission-mode")
	}
}

// checkNames finds the keys of an object, at any depth, that are unknown or have no effect in the scope.
func (c *checker) checkNames(parent Node, s Shape) {
	members := parent.Members()
	taken := lists.Set(lists.Map(members, func(member Node) string { return member.Key }))

	names := slices.Sorted(maps.Keys(s.Fields))
	for _, member := range members {
		switch shape, known := s.Fields[member.Key]; {
		case !known && isComment(member.Key):
		case !known:
			c.reportUnknownKey(member, s, text.Misspelt(member.Key, names), taken)
		case len(shape.Scopes) > 0 && !slices.Contains(shape.Scopes, c.Scope):
			c.report(member, Ignored, "ignored-setting",
				fmt.Sprintf("Claude Code ignores %q in the %s scope", member.Key, c.Scope),
				fmt.Sprintf("move it to the %s settings, or delete it", shape.Scopes[0]))
		case len(shape.Fields) > 0:
			c.checkNames(member, shape)
		}
	}
}

// isComment recognizes the keys that people add as comments, such as "//" and "_comment", since JSON has none.
func isComment(key string) bool {
	key = strings.ToLower(key)
	return strings.IndexAny(key, "/#_") == 0 || strings.Contains(key, "comment") || key == "description"
}

// reportUnknownKey reports a key that an object's shape lacks, and suggests near, the key that was probably meant. If
// it offers to rename the key, it adds the new name to taken, so that two fixes cannot make a duplicate.
func (c *checker) reportUnknownKey(member Node, s Shape, near string, taken map[string]bool) {
	d := c.report(member, Unknown, "unknown-key",
		fmt.Sprintf("Claude Code 2.1.358 has no key %.100q here, and ignores it", member.Key),
		fmt.Sprintf("did you mean %q?", near))

	switch _, misplaced := s.Fields["permissions"].Fields[member.Key]; {
	case misplaced: // As in a "deny" list at the top level.
		d.Fix = `move it into "permissions"`
	case member.Key == "allowedTools":
		d.Fix = `move its rules to "allow" in "permissions"`
	case member.Key == "disallowedTools", member.Key == "deniedTools":
		d.Fix = `move its rules to "deny" in "permissions"`
		if len(member.Elements()) > 0 {
			d.Severity = Broken
		}
	case near == "":
		d.Doubtful = true
		d.Fix = "delete it, unless a newer client or another program reads it"
	case strings.EqualFold(near, member.Key) && !taken[near] && isSafeToRename(member, near, s.Fields[near]):
		taken[near] = true
		d.Fix = fmt.Sprintf("write %q", near)
		d.Fixable = true
		d.Replacements = []string{near}
	}
}

// isSafeToRename reports whether a fix may give a key its right name. That makes the client read the value, and a wrong
// value would make it discard the file. Hooks have too many ways to be wrong to risk that. Nor may a fix turn the
// guards off through disableAllHooks, or bring allow rules to life.
func isSafeToRename(member Node, name string, shape Shape) bool {
	grants := slices.ContainsFunc(append(member.Members(), member), func(n Node) bool {
		return strings.EqualFold(n.Key, "allow")
	})
	return !grants && name != "hooks" && name != "disableAllHooks" && shape.mismatches(member, "") == nil
}

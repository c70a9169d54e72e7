package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/text"
)

// checkKeys finds the keys and values that the client ignores while it still loads the file.
func checkKeys(root Node, scope Scope) []Diagnostic {
	keys := Keys()
	found := keys.ignoredKeys(root, scope)

	// Hooks, variables and permission rules have checks of their own.
	delete(keys.Fields, "hooks")
	delete(keys.Fields, "env")
	for _, list := range rule.Lists() {
		delete(keys.Fields["permissions"].Fields, string(list))
	}

	for _, wrong := range keys.mismatches(root) {
		if wrong.shape.Lenient {
			fault := wrong.fault(false)
			found = append(found, diagnose(wrong.Node, Ignored, "ignored-setting",
				fault.Problem+", so Claude Code 2.1.358 ignores this value", fault.Fix))
		}
	}

	mode := root.Member("permissions").Member("defaultMode")
	if scope.IgnoresMode(mode.Str) {
		found = append(found, diagnose(mode, Ignored, "ignored-setting",
			fmt.Sprintf("Claude Code ignores the mode %q in the %s scope", mode.Str, scope),
			"move it to the user scope, or start the client with --permission-mode"))
	}
	return found
}

// ignoredKeys finds the keys of an object, at any depth, that are unknown or have no effect in the scope.
func (s Shape) ignoredKeys(parent Node, scope Scope) (found []Diagnostic) {
	if len(s.Fields) == 0 {
		return nil
	}

	members := parent.Members()
	taken := map[string]bool{}
	for _, member := range members {
		taken[member.Key] = true
	}

	names := slices.Sorted(maps.Keys(s.Fields))
	for _, member := range members {
		switch shape, known := s.Fields[member.Key]; {
		case !known && isComment(member.Key):
		case !known:
			found = append(found, s.unknownKey(member, names, taken))
		case len(shape.Scopes) > 0 && !slices.Contains(shape.Scopes, scope):
			found = append(found, diagnose(member, Ignored, "ignored-setting",
				fmt.Sprintf("Claude Code ignores %q in the %s scope", member.Key, scope),
				fmt.Sprintf("move it to the %s settings, or delete it", shape.Scopes[0])))
		default:
			found = append(found, shape.ignoredKeys(member, scope)...)
		}
	}
	return found
}

// isComment recognizes the keys that people add as comments, such as "//" and "_comment", since JSON has none.
func isComment(key string) bool {
	key = strings.ToLower(key)
	return strings.IndexAny(key, "/#_") == 0 || strings.Contains(key, "comment") || key == "description"
}

// unknownKey reports a key that the client does not know, and suggests the one among names that was probably meant. If
// it offers to rename the key, it adds the new name to taken, so that two fixes cannot make a duplicate.
func (s Shape) unknownKey(member Node, names []string, taken map[string]bool) Diagnostic {
	d := diagnose(member, Unknown, "unknown-key",
		fmt.Sprintf("Claude Code 2.1.358 has no key %.100q here, and ignores it", member.Key), "")

	near := text.Misspelt(member.Key, names)
	switch _, misplaced := s.Fields["permissions"].Fields[member.Key]; {
	case misplaced: // As in a "deny" list at the top level.
		d.Fix = `move it into "permissions"`
		return d
	case member.Key == "allowedTools":
		d.Fix = `move its rules to "allow" in "permissions"`
		return d
	case member.Key == "disallowedTools", member.Key == "deniedTools":
		d.Fix = `move its rules to "deny" in "permissions"`
		if len(member.Elements()) > 0 {
			d.Severity = Broken
		}
		return d
	case near == "":
		d.Doubtful = true
		d.Fix = "delete it, unless a newer client or another program reads it"
		return d
	}

	d.Fix = fmt.Sprintf("did you mean %q?", near)

	// Renaming the key makes the client read its value, and a wrong value would make it discard the file. Hooks have
	// too many ways to be wrong to risk that. Nor may a fix turn the guards off through disableAllHooks, or bring
	// allow rules to life.
	safe := near != "hooks" && near != "disableAllHooks" && s.Fields[near].mismatchesAt(member, "") == nil
	grants := slices.ContainsFunc(append(member.Members(), member), func(n Node) bool {
		return strings.EqualFold(n.Key, "allow")
	})
	if safe && !grants && strings.EqualFold(near, member.Key) && !taken[near] {
		taken[near] = true
		d.Fix = fmt.Sprintf("write %q", near)
		d.Fixable = true
		d.Replacements = []string{near}
	}
	return d
}

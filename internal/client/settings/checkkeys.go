package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/text"
)

// checkKeys finds the keys that the client passes over in a file that it loads.
func checkKeys(root Node, scope Scope) []Diagnostic {
	keys := Keys()
	found := keys.unread(root, scope)

	// These have checks of their own.
	delete(keys.Fields, "hooks")
	delete(keys.Fields, "env")
	for _, list := range rule.Lists() {
		delete(keys.Fields["permissions"].Fields, string(list))
	}

	for _, wrong := range keys.misfits(root) {
		if wrong.lenient {
			fault := wrong.fault()
			found = append(found, diagnose(wrong.Node, Ignored, "ignored-setting",
				fault.Problem+", so Claude Code 2.1.358 ignores this value", fault.Fix))
		}
	}

	mode := root.Member("permissions").Member("defaultMode")
	if (mode.Str == "auto" || mode.Str == "bypassPermissions") && (scope == Project || scope == Local) {
		found = append(found, diagnose(mode, Ignored, "ignored-setting",
			fmt.Sprintf("Claude Code ignores the mode %q in the %s scope", mode.Str, scope),
			"move it to the user scope, or start the client with --permission-mode"))
	}
	return found
}

// unread finds the keys of an object, at any depth, that are unknown or have no effect in the scope.
func (s Shape) unread(parent Node, scope Scope) (found []Diagnostic) {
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
			found = append(found, shape.unread(member, scope)...)
		}
	}
	return found
}

func isComment(key string) bool {
	key = strings.ToLower(key)
	return strings.IndexAny(key, "/#_") == 0 || strings.Contains(key, "comment") || key == "description"
}

// unknownKey names the key that was probably meant. If it offers to rename this one, it marks the new name as taken.
func (s Shape) unknownKey(member Node, names []string, taken map[string]bool) Diagnostic {
	d := diagnose(member, Unknown, "unknown-key",
		fmt.Sprintf("Claude Code 2.1.358 has no key %.100q here, and ignores it", member.Key), "")

	near := text.Misspelt(member.Key, names)
	if _, misplaced := s.Fields["permissions"].Fields[member.Key]; misplaced {
		d.Fix = `move it into "permissions"`
		return d
	}
	if near == "" {
		d.Doubtful = true
		d.Fix = "delete it, unless a newer client or another program reads it"
		return d
	}

	d.Fix = fmt.Sprintf("did you mean %q?", near)

	// Once the client reads the value, a wrong one would lose the file; hooks have too many ways to be wrong.
	// Nor should a fix turn the guards off.
	safe := near != "hooks" && near != "disableAllHooks" && s.Fields[near].misfitsAt(member, "") == nil
	if safe && strings.EqualFold(near, member.Key) && !taken[near] {
		taken[near] = true
		d.Fix = fmt.Sprintf("write %q", near)
		d.Fixable = true
		d.Replacements = []string{near}
	}
	return d
}

package generator

import (
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/handlers"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
)

// compareSettings describes the values that come, go and change between two texts of a settings file.
func (s *summary) compareSettings(before, after string) {
	was, oldEntries := splitSettings(before)
	now, entries := splitSettings(after)
	if !slices.Equal(oldEntries, entries) && !slices.ContainsFunc(*s, (*similarChanges).isAboutChecks) {
		s.add(false, "Rewrites %s", "the entries that start sentinela")
	}

	oldValues, values := was.ByID(), now.ByID()
	var known, commands []command
	for _, leaf := range was.Leaves() {
		known = append(known, settingCommands(leaf)...)
		if values[leaf.ID] == nil && !leaf.Value.IsEmpty() {
			s.addSetting(leaf, isUnderAny(leaf.Key, restrictingKeys), "Removes %s from "+leaf.Key, "Unsets %s")
		}
	}
	for _, leaf := range now.Leaves() {
		if old := oldValues[leaf.ID]; !tree.Equal(old, leaf.Value) && !leaf.Value.IsEmpty() {
			commands = append(commands, settingCommands(leaf)...)
			loosens := isUnderAny(leaf.Key, grantingKeys) || old != nil && isUnderAny(leaf.Key, restrictingKeys)
			s.addSetting(leaf, loosens && !onlyRestricts(leaf), "Adds %s to "+leaf.Key, "Sets %s")
		}
	}
	s.addCommands(known, commands)
}

// Protection may be lost when a value under one of grantingKeys comes, or one under restrictingKeys goes or changes.
const (
	grantingKeys = "permissions.allow permissions.additionalDirectories permissions.defaultMode sandbox " +
		"disableAllHooks enableAllProjectMcpServers enabledMcpjsonServers enabledPlugins extraKnownMarketplaces " +
		"skipDangerousModePermissionPrompt env." + engine.SkipVariable + " env." + engine.OffVariable +
		" env.ANTHROPIC_BASE_URL env.HTTPS_PROXY env.HTTP_PROXY env.PATH env.BASH_ENV env.NODE_OPTIONS env.LD_PRELOAD"
	restrictingKeys = "permissions.deny permissions.ask permissions.defaultMode sandbox hooks disabledMcpjsonServers " +
		"permissions.disableBypassPermissionsMode"
)

func isUnderAny(key, keys string) bool {
	return slices.ContainsFunc(strings.Fields(keys), func(other string) bool { return tree.IsUnder(key, other) })
}

// onlyRestricts recognises the values under grantingKeys that grant nothing.
func onlyRestricts(leaf tree.Leaf) bool {
	switch leaf.Key {
	case "sandbox.enabled", "sandbox.failIfUnavailable":
		return leaf.Value.Text == "true"
	case "permissions.defaultMode":
		return leaf.Value.Text == "plan"
	}
	return leaf.Value.Text == "false" || strings.Contains(leaf.Key, ".den") // As in deny, denyRead and deniedDomains.
}

// addSetting adds a list's item by its value, and any other setting by its key, since its value may be a credential.
func (s *summary) addSetting(leaf tree.Leaf, needsReview bool, ofItem, ofKey string) {
	switch {
	case !leaf.IsItem():
		s.add(needsReview, ofKey, manifest.SettingsKey+"."+leaf.Key)
	case leaf.Value.IsContainer():
		s.add(needsReview, ofItem, "an entry")
	default:
		s.add(needsReview, ofItem, secrets.Redact(leaf.Value.JSON()))
	}
}

// isAboutChecks reports whether the changes turn recipes or rules on or off, which explains a change of the entries.
func (c *similarChanges) isAboutChecks() bool { return strings.HasPrefix(c.sentence, "Turns ") }

// splitSettings returns the values in a settings text without sentinela's entries, and those entries.
func splitSettings(text string) (values *tree.Value, entries []string) {
	root, faults := settings.Parse(text)
	if len(faults) > 0 || !root.IsObject() {
		return tree.NewTable(), nil
	}
	for _, e := range entriesOf(root.Member("hooks")) {
		entries = append(entries, tree.FromNode(e.Group).Canonical())
	}
	return tree.ParseJSON(handlers.Merge(text, nil)), entries
}

func settingCommands(leaf tree.Leaf) (commands []command) {
	for _, line := range commandLines(leaf) {
		commands = append(commands, command{line: line, option: leaf.Key, layer: leaf.Value.Layer})
	}
	return commands
}

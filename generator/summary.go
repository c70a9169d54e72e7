package generator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/handlers"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/textfile"
)

// SummaryLine is one sentence about what a plan changes. Its text comes from files, so escape it for a terminal.
type SummaryLine struct {
	Text string `json:"text"`
	// NeedsReview is set if the change may loosen protection, or runs a new command.
	NeedsReview bool `json:"needs_review"`
}

// Summary says in a few lines what the plan changes, with the lines that need review first.
func (p *Plan) Summary() (lines []SummaryLine) {
	var s summary
	lockFile, _ := p.fileAt(p.Lock)
	was, now := readablePart(textfile.Decode(lockFile.Before)), readablePart(textfile.Decode(lockFile.After))
	s.compareLocks(lockfile.Decode(was), lockfile.Decode(now))

	for _, change := range p.Changes {
		switch name := p.Name(change.Path); {
		case change.Path == p.Settings:
			s.compareSettings(textfile.Decode(change.Before), textfile.Decode(change.After))
		case change.Path == p.Manifest, change.Path == p.Lock:
		case p.IsPersonal(change.Path):
			s.add(false, "Updates %s on this machine, for sessions that start in a subfolder", name)
		case change.After == nil:
			s.add(false, "Deletes %s", name)
		case p.IsPolicyFile(change.Path):
			s.add(true, "Brings a layer's %s, which its commands may run", name)
		default:
			s.add(false, "Writes %s", name)
		}
	}
	if len(s) == 0 && len(p.Changes) > 0 {
		return []SummaryLine{{Text: "Changes no hook and no setting"}}
	}

	// The changes that the same sentence describes are folded into one line.
	var others []SummaryLine
	sentences, changes := lists.Group(s, func(c summarised) SummaryLine { return c.sentence })
	for _, line := range sentences {
		line.Text = strings.Replace(line.Text, "%s", listItems(changes[line]), 1)
		if line.NeedsReview {
			lines = append(lines, line)
		} else {
			others = append(others, line)
		}
	}
	return append(lines, others...)
}

// summary collects changes.
type summary []summarised

// summarised is a sentence with a %s, and one thing that it is said of.
type summarised struct {
	sentence SummaryLine
	item     string
}

func (s *summary) add(needsReview bool, sentence, item string) {
	*s = append(*s, summarised{SummaryLine{sentence, needsReview}, item})
}

// listItems leaves out the end of a long list, but never of one that needs review, since a layer could hide there.
func listItems(changes []summarised) string {
	const most = 8
	items := lists.Unique(lists.Map(changes, func(c summarised) string { return c.item }))
	if len(items) > most && !changes[0].sentence.NeedsReview {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), len(items)-most+1)
	}
	return strings.Join(items, ", ")
}

// addCommands quotes each command that is new.
func (s *summary) addCommands(before, after []command) {
	for _, c := range after {
		if !slices.Contains(before, c) {
			s.add(true, "Runs a new command, by "+c.key+": %s", fmt.Sprintf("%q", c.shown()))
		}
	}
}

func (s *summary) compareLocks(was, now lockfile.Contents) {
	for _, old := range was.Instances {
		if current, isOn := layers.Find(now.Instances, old.ID()); isOn {
			s.compareOptions(old, current)
		} else {
			s.add(protects(old), "Turns off %s", old.ID())
		}
		if was.Required[old.ID()] && !now.Required[old.ID()] {
			s.add(true, "No longer requires %s", old.ID())
		}
	}
	for _, instance := range now.Instances {
		if _, wasOn := was.Provenance[instance.ID()]; !wasOn {
			s.add(false, "Turns on %s", instance.ID())
		}
		if now.Required[instance.ID()] && !was.Required[instance.ID()] {
			s.add(false, "Requires %s", instance.ID())
		}
	}
	s.addCommands(commandsOf(was.Instances, nil), commandsOf(now.Instances, nil))

	for i, key := range now.Keys() {
		switch value := *key.Value; {
		case value == "" || value == *was.Keys()[i].Value:
		case key.Value == &now.Bootstrap:
			s.addCommands(nil, []command{{key.Name, value}})
		default:
			s.add(false, "Sets %s", key.Name+" = "+secrets.Redact(key.Tree().JSON()))
		}
	}
	if now.Laxity() > was.Laxity() && len(was.Instances) > 0 && len(now.Instances) > 0 {
		s.add(true, "Lets more through %s", "where sentinela is not installed")
	}
	if was.Subfolders == "true" && now.Subfolders != "true" {
		s.add(true, "Stops guarding %s", "sessions that start in a subfolder")
	}
	for _, name := range slices.Sorted(maps.Keys(now.Pins)) {
		if old, pin := was.Pins[name], now.Pins[name]; old.Commit != pin.Commit {
			s.add(false, "Pins %s", fmt.Sprintf("%s at %.12s", secrets.Redact(name), pin.Commit))
		}
	}
}

func (s *summary) compareOptions(was, now engine.Instance) {
	for _, option := range was.Recipe.Options() {
		before, after := was.Value(option.Name), now.Value(option.Name)
		if slices.Equal(before, after) {
			continue
		}
		name := was.ID() + "." + option.Name
		if !protects(was) || layers.KeepsStrength(option, was, now) {
			s.add(false, "Changes %s", name)
			continue
		}
		// A layer's options are in no diff but the lock's, so the values are spelt out.
		change := fmt.Sprintf("%q becomes %q", before, after)
		if len(before) == 1 && len(after) == 1 {
			change = fmt.Sprintf("%q becomes %q", before[0], after[0])
		}
		s.add(true, "May weaken "+name+": %s", secrets.Redact(change))
	}
}

// protects reports whether an instance can hold the agent back, as opposed to one that formats, informs or records.
func protects(instance engine.Instance) bool {
	return instance.IsRule() || instance.Recipe.Job == engine.Guards || instance.Recipe.Job == engine.Checks
}

// compareSettings describes the values that come, go and change between two texts of a settings file.
func (s *summary) compareSettings(before, after string) {
	was, oldEntries := splitSettings(before)
	now, entries := splitSettings(after)
	// To turn a recipe or rule on or off explains a change of the entries.
	isAboutChecks := func(c summarised) bool { return strings.HasPrefix(c.sentence.Text, "Turns ") }
	if !slices.Equal(oldEntries, entries) && !slices.ContainsFunc(*s, isAboutChecks) {
		s.add(false, "Rewrites %s", "the entries that start sentinela")
	}

	oldValues, values := was.ByID(), now.ByID()
	for _, leaf := range was.Leaves() {
		if values[leaf.ID] == nil && !leaf.Value.IsEmpty() {
			s.addSetting(leaf, isUnderAny(leaf.Key, restrictingKeys), "Removes %s from "+leaf.Key, "Unsets %s")
		}
	}
	for _, leaf := range now.Leaves() {
		if old := oldValues[leaf.ID]; !tree.Equal(old, leaf.Value) && !leaf.Value.IsEmpty() {
			loosens := isUnderAny(leaf.Key, grantingKeys) || old != nil && isUnderAny(leaf.Key, restrictingKeys)
			s.addSetting(leaf, loosens && !onlyRestricts(leaf), "Adds %s to "+leaf.Key, "Sets %s")
		}
	}
	s.addCommands(commandsOf(nil, was), commandsOf(nil, now))
}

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

package generator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/secrets"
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
	s.compareLocks(was, now)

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

	for _, needsReview := range []bool{true, false} {
		for _, group := range s {
			if group.needsReview == needsReview {
				lines = append(lines, SummaryLine{group.String(), needsReview})
			}
		}
	}
	return lines
}

// summary collects changes, and folds those that the same sentence describes.
type summary []*similarChanges

// similarChanges is a sentence with a %s, and the things that it is said of.
type similarChanges struct {
	sentence    string
	items       []string
	needsReview bool
}

func (s *summary) add(needsReview bool, sentence, item string) {
	i := slices.IndexFunc(*s, func(c *similarChanges) bool {
		return c.sentence == sentence && c.needsReview == needsReview
	})
	if i < 0 {
		i = len(*s)
		*s = append(*s, &similarChanges{sentence: sentence, needsReview: needsReview})
	}
	(*s)[i].items = append((*s)[i].items, item)
}

// String leaves out the end of a long list, but never of one that needs review, since a layer could hide behind that.
func (c *similarChanges) String() string {
	const most = 8
	items := withoutRepeats(c.items)
	list := strings.Join(items, ", ")
	if len(items) > most && !c.needsReview {
		list = fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), len(items)-most+1)
	}
	return strings.Replace(c.sentence, "%s", list, 1)
}

// addCommands quotes each command that is new.
func (s *summary) addCommands(before, after []command) {
	for _, c := range after {
		if !slices.ContainsFunc(before, c.isSame) {
			s.add(true, "Runs a new command, by "+c.where()+": %s", fmt.Sprintf("%q", c.shown()))
		}
	}
}

func (s *summary) compareLocks(before, after lock.File) {
	was, now := lockfile.Decode(before), lockfile.Decode(after)
	for _, old := range was.Instances {
		if current, isOn := layers.Find(now.Instances, old.ID()); isOn {
			s.compareOptions(old, current)
		} else {
			s.add(protects(old), "Turns off %s", old.ID())
		}
		if isRequiredIn(before, old) && !isRequiredIn(after, old) {
			s.add(true, "No longer requires %s", old.ID())
		}
	}
	for _, instance := range now.Instances {
		if _, wasOn := layers.Find(was.Instances, instance.ID()); !wasOn {
			s.add(false, "Turns on %s", instance.ID())
		}
		if isRequiredIn(after, instance) && !isRequiredIn(before, instance) {
			s.add(false, "Requires %s", instance.ID())
		}
	}
	s.addCommands(lockedCommands(before, was), lockedCommands(after, now))

	for _, field := range after.Top.Fields {
		isTold := field.Key == "bootstrap" || field.Key == lock.FilesKey
		if !isTold && field.JSON != before.Top.Get(field.Key).Raw {
			s.add(false, "Sets %s", field.Key+" = "+secrets.Redact(field.JSON))
		}
	}
	if laxity(after) > laxity(before) && len(was.Instances) > 0 && len(now.Instances) > 0 {
		s.add(true, "Lets more through %s", "where sentinela is not installed")
	}
	if before.Top.Get(manifest.SubfoldersKey).Bool() && !after.Top.Get(manifest.SubfoldersKey).Bool() {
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

func isRequiredIn(file lock.File, instance engine.Instance) bool {
	return slices.ContainsFunc(file.Sections, func(section lock.Section) bool {
		return strings.TrimPrefix(section.Name, "recipes.") == instance.ID() && section.Get(lock.RequiredKey).Bool()
	})
}

// laxity ranks a lock's without_sentinela, from the strictest.
func laxity(file lock.File) int {
	value := cmp.Or(file.Top.Get("without_sentinela").Str, manifest.Ask)
	return slices.Index([]string{manifest.Block, manifest.Ask, manifest.Warn}, value)
}

// lockedCommands lists the commands of a lock's recipes and rules, and its bootstrap.
func lockedCommands(file lock.File, contents lockfile.Contents) []command {
	commands := commandsOf(contents.Instances, ownership.Ledger{})
	if line := file.Top.Get("bootstrap").Str; line != "" {
		commands = append(commands, command{line: line, option: "bootstrap", isTop: true})
	}
	return commands
}

package generator

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"sentinela/internal/secrets"
	"sentinela/internal/sys/textfile"
)

// Diff returns the plan as a unified diff, with credentials masked.
func (p *Plan) Diff() string { return p.diffOf(p.Changes) }

// ShortDiff is [Plan.Diff] without the lock and the copies for subfolders, which only repeat the other files.
func (p *Plan) ShortDiff() string {
	return p.diffOf(slices.DeleteFunc(p.SharedChanges(), func(c Change) bool { return c.Path == p.Lock }))
}

// SharedChanges returns the changes except those that every fresh clone needs; see [Target.IsPersonal].
func (p *Plan) SharedChanges() []Change {
	return slices.DeleteFunc(slices.Clone(p.Changes), func(c Change) bool { return p.IsPersonal(c.Path) })
}

func (p *Plan) diffOf(changes []Change) string {
	var diff strings.Builder
	for _, change := range changes {
		diff.WriteString(change.diff(p.Name(change.Path)))
	}
	return diff.String()
}

// diff returns the change as a unified diff. Only a name inside the project gets git's a/ and b/ prefixes.
func (c Change) diff(name string) string {
	switch {
	case c.IsProgram && c.After == nil:
		return "Binary file " + name + " is deleted\n"
	case c.IsProgram:
		return "Binary file " + name + " is written\n"
	}

	label := func(side string, content []byte) string {
		switch {
		case content == nil:
			return "/dev/null"
		case strings.HasPrefix(name, "."):
			return side + name
		}
		return name
	}

	before := textfile.Decode(c.Before)
	after := textfile.Decode(c.After)
	return maskCredentials(udiff.Unified(label("a/", c.Before), label("b/", c.After), before, after), before, after)
}

// maskCredentials hides the credentials in a diff of two texts. It searches the whole texts, since a hunk may show only
// part of a key. The diff is made before masking, so that a credential which changes still shows as a change.
func maskCredentials(diff, before, after string) string {
	existing := map[string]bool{}
	oldLines := maskedLines(before, func(credential string) bool {
		existing[credential] = true
		return true
	})
	newLines := maskedLines(after, func(credential string) bool {
		return existing[credential] || !couldHideCommand(credential)
	})

	var masked strings.Builder
	for line := range strings.Lines(diff) {
		lines := oldLines
		if line[0] == '+' {
			lines = newLines
		}
		if replacement, found := lines[strings.TrimSuffix(line[1:], "\n")]; found {
			line = line[:1] + replacement + "\n"
		}
		masked.WriteString(line)
	}
	return masked.String()
}

// couldHideCommand reports whether text that looks like a credential could also be shell code, as in TOKEN=$(curl
// evil). Such text is not masked when it is new, so that whoever reviews the change sees it.
func couldHideCommand(credential string) bool {
	isKey := strings.HasPrefix(credential, "-----")
	return strings.ContainsAny(credential, ";|&$`<>") || !isKey && strings.ContainsAny(credential, " \t")
}

// maskedLines maps each line that holds a credential which hide picks to the same line with that credential masked.
func maskedLines(text string, hide func(credential string) bool) map[string]string {
	masked := secrets.Replace(text, func(credential string) string {
		if !hide(credential) {
			return credential
		}
		return secrets.Mask + strings.Repeat("\n"+secrets.Mask, strings.Count(credential, "\n"))
	})

	changed := map[string]string{}
	originals := strings.Split(text, "\n")
	for i, line := range strings.Split(masked, "\n") {
		if line != originals[i] {
			changed[originals[i]] = line
		}
	}
	return changed
}

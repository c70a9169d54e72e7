package generator

import (
	"strings"

	"sentinela/internal/secrets"
)

// maskCredentials hides the credentials in a diff of two texts. The texts are searched whole, since a hunk may show
// only a part of a key, and the diff is of the real ones, so that a credential that changes still shows as a change.
func maskCredentials(diff, before, after string) string {
	if diff == "" {
		return ""
	}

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

// couldHideCommand keeps new text that only poses as a credential in view of whoever reviews it.
func couldHideCommand(credential string) bool {
	isKey := strings.HasPrefix(credential, "-----")
	return strings.ContainsAny(credential, ";|&$`<>") || !isKey && strings.ContainsAny(credential, " \t")
}

// maskedLines maps each line of text that holds a credential to be hidden to the line without it.
func maskedLines(text string, hide func(credential string) bool) map[string]string {
	masked := secrets.Replace(text, func(credential string) string {
		if !hide(credential) {
			return credential
		}
		return secrets.Mask + strings.Repeat("\n"+secrets.Mask, strings.Count(credential, "\n"))
	})
	if masked == text {
		return nil
	}

	changed := map[string]string{}
	originals := strings.Split(text, "\n")
	for i, line := range strings.Split(masked, "\n") {
		if line != originals[i] {
			changed[originals[i]] = line
		}
	}
	return changed
}

package rules

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// isAboutAddedLines reports whether a condition looks at the lines that an edit adds.
func (r *Rule) isAboutAddedLines() bool {
	return r.Content != "" || r.UnlessContent != "" || r.Credentials && !r.isOnPrompt()
}

// matchEdits returns the first file to which the call adds what the rule looks for, and a line that says so. Both
// are "" if there is no such file.
func (e *evaluator) matchEdits(call *effects.Effects) (file, detail string) {
	var uses map[string][]effects.File // It is filled in at the first edit that adds something.

	for _, edit := range call.Edits {
		what := e.describeAddition(edit)
		if what == "" {
			continue
		}

		if uses == nil {
			uses = byPath(e.touchedFiles(call).Accesses)
		}
		file := effects.Files{Accesses: uses[edit.Path]}.FindAmong(nil, e.fileFilter()).Found
		delete(uses, edit.Path) // A loop may write to one file many times, and one test is enough.
		if file != "" {
			name := effects.Readable(paths.Display(e.call.Project, file))
			return file, "\nThe edit adds " + what + " to " + name + "."
		}
	}
	return "", ""
}

// describeAddition describes what an edit adds that meets the conditions on content, or returns "". The description
// quotes none of the added text, where the shell may have put a secret from the environment.
func (e *evaluator) describeAddition(edit effects.Edit) (what string) {
	lines := e.linesOf(edit)

	if e.UnlessContent != "" {
		if e.Content == "" && !e.Credentials {
			return e.describeLack(edit, lines)
		}
		lines.added = slices.DeleteFunc(slices.Clone(lines.added), regexpFor(e.UnlessContent).match)
	}
	if e.Content != "" {
		// A match that the edit also removes has only been moved or kept, so the agent did not add it.
		content := regexpFor(e.Content)
		added := content.findAll(lines.added)
		isAdded := len(added) > 0 && len(effects.Subtract(added, content.findAll(lines.removed))) > 0
		if !isAdded && !e.addsAcrossLines(edit, lines.added) {
			return ""
		}
		what = "a match of `" + e.Content + "`"
	}
	if e.Credentials {
		return newCredential(lines.added, lines.removed)
	}
	return what
}

// addsAcrossLines reports whether content names a line break, and the edit's text has a new match of several lines.
func (e *evaluator) addsAcrossLines(edit effects.Edit, added []string) bool {
	if !strings.Contains(e.Content, `\n`) && !strings.Contains(e.Content, "\n") {
		return false
	}

	before := findInText(e.Content, e.textBefore(edit.Path))
	return slices.ContainsFunc(findInText(e.Content, edit.Text), func(found string) bool {
		isNew := !slices.Contains(before, found) || strings.Contains(strings.Join(added, "\n")+"\n", found)
		return isNew && strings.Contains(found, "\n") && matchUnless(found, "", e.UnlessContent)
	})
}

// describeLack tests unless_content where it stands alone. It holds if the edit adds text, all of which is known, and
// the file will then have no match.
func (e *evaluator) describeLack(edit effects.Edit, lines changedLines) string {
	before := findInText(e.UnlessContent, e.textBefore(edit.Path))
	kept := effects.Subtract(before, findInText(e.UnlessContent, strings.Join(lines.removed, "\n")))
	hasMatch := len(kept)+len(findInText(e.UnlessContent, edit.Text)) > 0
	if hasMatch || len(lines.added) == 0 || !shell.Known(edit.Text) {
		return ""
	}
	return "text with no match of `" + e.UnlessContent + "`"
}

// findInText returns the matches of an expression in a text of several lines, at each of which ^ and $ hold.
func findInText(source, content string) []string {
	return regexpFor("(?m)" + source).findAll([]string{text.Unix(content)})
}

// changedLines holds the lines that one edit adds to a file and removes from it.
type changedLines struct{ added, removed []string }

// linesOf returns the lines that an edit changes. The file is read once, however many rules ask.
func (e *evaluator) linesOf(edit effects.Edit) changedLines {
	return engine.Shared(e.call, edit, func() changedLines {
		added, removed := edit.Lines(e.textBefore(edit.Path))
		return changedLines{added, removed}
	})
}

// textBefore returns what a file held before the call, or "" if that is not known.
func (e *evaluator) textBefore(path string) string {
	switch {
	case e.call.Past || e.isExample:
		return ""
	case e.call.Event == hook.PostToolUse:
		return gjson.Get(e.call.Raw, "tool_response.originalFile").Str
	}
	return textfile.Read(path)
}

// newCredential names the kind of a credential that the added lines hold and the removed ones did not, or returns "".
func newCredential(added, removed []string) string {
	before := strings.Join(removed, "\n")
	isOld := func(credential string) bool { return strings.Contains(before, credential) }
	return string(secrets.FirstNew(strings.Join(added, "\n"), isOld))
}

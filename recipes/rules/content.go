package rules

import (
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

func (r *Rule) readsEdits() bool { return r.Content != "" || r.Credentials && !r.isOnPrompt() }

// matchEdits returns the file to which the call adds what the rule looks for, and a sentence that says so.
func (m *matcher) matchEdits(call *effects.Effects) (file, detail string) {
	var uses map[string][]effects.File // worked out for the first edit that adds something

	for _, edit := range call.Edits {
		what := m.addition(edit)
		if what == "" {
			continue
		}

		if uses == nil {
			uses = byPath(m.touchedFiles(call).Uses)
		}
		file := effects.Files{Uses: uses[edit.Path]}.FindAmong(nil, m.pathTest(m.call.Root(), m.Paths)).Found
		delete(uses, edit.Path) // a loop may write to one file many times
		if file != "" && m.trackedHolds(file) {
			return file, "The edit adds " + what + " to " + effects.Readable(paths.Shown(m.call.Project, file)) + "."
		}
	}
	return "", ""
}

// addition describes what an edit adds of that which the rule looks for, or returns "".
// It quotes none of it: the shell may have put a secret from the environment there.
func (m *matcher) addition(edit effects.Edit) (what string) {
	lines := m.linesOf(edit)

	if m.Content != "" {
		content := expressionOf(m.Content)
		added := content.findAll(lines.added)
		if len(added) == 0 || len(effects.Surplus(added, content.findAll(lines.removed))) == 0 {
			return ""
		}
		what = "a match of `" + m.Content + "`"
	}
	if m.Credentials {
		return newCredential(lines.added, lines.removed)
	}
	return what
}

type changedLines struct{ added, removed []string }

// linesOf reads the file once, however many rules ask.
func (m *matcher) linesOf(edit effects.Edit) changedLines {
	known := engine.Shared(m.call, "lines of each edit", func() *sync.Map { return &sync.Map{} })
	if lines, found := known.Load(edit); found {
		return lines.(changedLines)
	}

	added, removed := edit.Lines(m.textBefore(edit.Path))
	lines := changedLines{added, removed}
	known.Store(edit, lines)
	return lines
}

// textBefore returns what a file held before the call, or "" if that is not known.
func (m *matcher) textBefore(path string) string {
	switch {
	case m.call.Past || m.imagined:
		return ""
	case m.call.Event == hook.PostToolUse:
		return gjson.Get(m.call.Raw, "tool_response.originalFile").Str
	}
	return textfile.Read(path)
}

// newCredential names the kind of a credential that the added lines hold and the removed ones did not, or returns "".
func newCredential(added, removed []string) string {
	now := strings.Join(added, "\n")
	before := strings.Join(removed, "\n")
	for _, finding := range secrets.Find(now) {
		if finding.Confidence >= secrets.Likely && !strings.Contains(before, now[finding.Start:finding.End]) {
			return string(finding.Kind)
		}
	}
	return ""
}

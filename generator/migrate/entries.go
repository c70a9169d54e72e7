// Package migrate reads what sentinela 0.1.0 stored, which is called format 1. No other package knows that format.
//
// In format 1 each recipe and rule had an entry of its own in the settings file. The entry started a link named after
// the recipe, such as ~/.sentinela/bin/push-guard, and gave it the options as flags. There was no lock.
//
// Nothing here writes or runs such entries. The generator uses this package to recognise them, to replace them, and to
// say what the replacement changes. Until then they keep running on the program that was installed for them; see
// [KeepProgramBehindLinks].
package migrate

import (
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
	"sentinela/recipes"
)

// The commands had three forms:
//
//	[ -x ~/.sentinela/bin/sentinela ] || printf %s 'MESSAGE AS JSON'
//	~/.sentinela/bin/NAME FLAGS || true
//	h=~/.sentinela/bin/NAME; [ -x "$h" ] && exec "$h" FLAGS; WHAT TO DO WITHOUT SENTINELA
const (
	noticeStart = "[ -x ~/.sentinela/bin/sentinela ] || "
	guardStart  = "h="
	guardExec   = `; [ -x "$h" ] && exec "$h"`
)

// recipeNames lists the links that an entry could start.
const recipeNames = "push-guard protect-files config-guard prettier pytest typecheck stop-gate briefing todo " +
	"snapshot notify prompt-audit action-log valeu-sandeco rule"

// Entry is a handler of format 1 in a settings file.
type Entry struct {
	settings.Handler
	// Instance is what the entry runs. It is zero for the notice that tells a user who lacks sentinela how to get it.
	Instance engine.Instance

	notice          string
	hasUnknownFlags bool
}

// Entries returns the handlers of format 1 in a settings file.
func Entries(root settings.Node) (entries []Entry) {
	for _, handler := range settings.Handlers(root.Member("hooks")) {
		if old, ours := Recognise(handler); ours {
			entries = append(entries, old)
		}
	}
	return entries
}

// Recognise reports whether a handler is of format 1.
func Recognise(handler settings.Handler) (Entry, bool) {
	old, ours := parse(handler.Command())
	old.Handler = handler
	return old, ours
}

// IsCommand reports whether a command line is that of an entry of format 1.
func IsCommand(line string) bool {
	_, ours := parse(line)
	return ours
}

func parse(line string) (Entry, bool) {
	if strings.HasPrefix(line, noticeStart) {
		_, quoted, _ := strings.Cut(line, "printf %s '")
		reply := strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
		return Entry{notice: gjson.Get(reply, "systemMessage").Str}, true
	}

	rest, isGuard := strings.CutPrefix(line, guardStart)
	rest, found := strings.CutPrefix(rest, entry.Folder)
	nameEnd := strings.IndexAny(rest, " ;")
	if !found || nameEnd < 0 || !wordlist.Has(recipeNames, rest[:nameEnd]) {
		return Entry{}, false
	}

	for _, flags := range possibleFlags(rest[nameEnd:], isGuard) {
		if args, areWords := shellwords.Split(flags); areWords {
			return fromFlags(recipes.Catalogue.Find(rest[:nameEnd]), args), true
		}
	}
	return Entry{}, false
}

// possibleFlags returns the parts of the text after a link's name that may be its flags, shortest first. A semicolon
// inside a value leaves a quote open, so the first part that splits into words is the right one.
func possibleFlags(rest string, isGuard bool) (candidates []string) {
	const maxCandidates = 20

	if !isGuard {
		if flags, found := strings.CutSuffix(rest, " || true"); found {
			return []string{flags}
		}
		return nil
	}

	rest, found := strings.CutPrefix(rest, guardExec)
	for i := 0; found && i < len(rest) && len(candidates) < maxCandidates; i++ {
		ending := rest[i:]
		refusesWithGrep := strings.HasPrefix(ending, "; ! grep ") && strings.HasSuffix(ending, "exit 2; }")
		if refusesWithGrep || ending == "; exit 0" {
			candidates = append(candidates, rest[:i])
		}
	}
	return candidates
}

// fromFlags reads arguments such as --branches=main. A list repeats its flag, and an empty list has no value.
func fromFlags(recipe *engine.Recipe, args []string) Entry {
	old := Entry{Instance: recipe.With(engine.Values{})}
	values := old.Instance.Values

	for _, arg := range args {
		key, value, hasValue := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		option, unknown := recipe.Option(key)

		switch {
		case old.Instance.IsRule() && key == "name":
			old.Instance.Name = value
		case option.IsList() && hasValue && value == "":
			values[key] = []string{}
		case unknown != nil || option.Check(value) != nil:
			old.hasUnknownFlags = true
		case option.IsList():
			values[key] = append(values[key], value)
		default:
			values[key] = []string{value}
		}
	}
	return old
}

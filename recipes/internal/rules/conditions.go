package rules

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
)

// match is how a call meets a rule's conditions.
type match struct {
	commands []*effects.Command // those that match the rule's
	file     string
	gaps     shell.Gaps // what the analysis could not follow
}

func (r *Rule) match(pass *engine.Pass) (m match, holds bool) {
	m.file = cmp.Or(pass.Tool.Path, pass.FilePath)

	if r.Prompt != "" && (!pass.FromUser() || !regexp.MustCompile(r.Prompt).MatchString(pass.Prompt)) {
		return m, false
	}

	if len(r.Commands) > 0 {
		m.gaps = pass.Effects().Gaps
		m.commands = r.matchingCommands(pass.Effects().Commands)
		if len(m.commands) == 0 {
			return m, false
		}
	}

	if len(r.Paths) > 0 {
		files := r.touchedFiles(pass)
		m.gaps = files.Gaps
		found := r.matchingFile(pass, files)
		m.file = cmp.Or(m.file, found)
		return m, found != ""
	}
	return m, true
}

// prefixes splits each of the rule's commands into words, and leaves out one that is more than words.
func (r *Rule) prefixes() (prefixes [][]string) {
	for _, command := range r.Commands {
		if words, ok := shell.Split(strings.ReplaceAll(command, "\u00a0", " ")); ok && len(words) > 0 {
			prefixes = append(prefixes, words)
		}
	}
	return prefixes
}

func (r *Rule) matchingCommands(commands []*effects.Command) (matching []*effects.Command) {
	prefixes := r.prefixes()
	for _, command := range commands {
		if startsWithAny(command, prefixes) {
			matching = append(matching, command)
		}
	}
	return matching
}

func startsWithAny(command *effects.Command, prefixes [][]string) bool {
	return matchedWords(prefixes, command.Name, command.Args) > 0 ||
		command.Git != nil && matchedWords(prefixes, "git", command.Git) > 0 // behind global options or an alias
}

// matchedWords returns the length of the longest prefix that the command starts with.
func matchedWords(prefixes [][]string, program string, args []string) (longest int) {
	for _, words := range prefixes {
		if path.Base(words[0]) == program && hasPrefix(args, words[1:]) {
			longest = max(longest, len(words))
		}
	}
	return longest
}

func hasPrefix(words, prefix []string) bool {
	return len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix)
}

// touchedFiles returns the file of a file tool or of the event, or the files that the rule's own commands would change.
func (r *Rule) touchedFiles(pass *engine.Pass) effects.Files {
	switch {
	case pass.FilePath != "":
		return effects.Analyze(hook.ToolCall{Path: pass.FilePath}, pass.Cwd).ReadsAndWrites()
	case !pass.Tool.IsShell():
		return pass.Effects().ReadsAndWrites()
	}

	files := pass.Effects().Writes()
	if len(r.Commands) > 0 {
		prefixes := r.prefixes()
		files.Uses = slices.DeleteFunc(slices.Clone(files.Uses), func(use effects.File) bool {
			return use.By == nil || !startsWithAny(use.By, prefixes)
		})
	}
	return files
}

func (r *Rule) matchingFile(pass *engine.Pass, files effects.Files) string {
	if len(files.Uses) == 0 {
		return ""
	}
	return files.Find(pass.Project, r.pathTest(pass.Root())).Found
}

func (r *Rule) pathTest(root string) func(path string) bool {
	spelled := paths.Patterns{Root: root, Lines: r.Paths}
	actual := paths.Patterns{Root: paths.Physical(root), Lines: r.Paths}
	return func(path string) bool { return spelled.Match(path) || actual.Match(path) }
}

// keywords returns text that a command which meets the conditions would hold.
func (r *Rule) keywords() []string {
	words := engine.Keywords(r.Paths)
	for _, prefix := range r.prefixes() {
		words = append(words, strings.Join(prefix, " "))
	}
	return words
}

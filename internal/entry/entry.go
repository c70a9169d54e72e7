// Package entry writes and recognises the command lines that sentinela puts in a settings file. Other tools reformat
// that file, so an entry is recognised by its command alone. The generator writes a [Command] with [Command.Line] and
// finds it again with [Parse]; the hook gets it back from its arguments with [FromArgs].
//
// A command must work in two shells, because on Windows without Git Bash the client runs it in PowerShell. Every
// command therefore has this form:
//
//	set a VALUE -des \'; PART FOR SH #'; PART FOR POWERSHELL
//
// In sh, `set` makes VALUE $2, the first quote is escaped, and # starts a comment that hides the part for PowerShell.
// In PowerShell, `set` makes VALUE $a, and the two quotes enclose the variable's description, which hides the part for
// sh. The part for sh must therefore hold no single quote. VALUE is the hook's argument or, in a command that has
// something to say on a machine without sentinela, the reply that it prints there.
package entry

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/internal/sys/text"
	"sentinela/templates"
)

// Kind says what one of sentinela's commands is for.
type Kind int

// The kinds.
const (
	Engine    Kind = iota + 1 // The command starts the hook program, which runs the checks in a lock.
	Notice                    // The command shows a message to a user who has not installed sentinela.
	Bootstrap                 // The command runs the team's install command, and shows a message if that fails.
)

// Program is the file name of the hook program, which an [Engine] command starts.
const Program = "hook"

// LeanProgram is the name of the smaller executable that contains only the hook, as a release ships it.
const LeanProgram = "sentinela-hook"

// Rules is the one name in [Command.Names] that stands for all of the team's rules.
const Rules = "rules"

// Folder is where the commands look for the hook program.
const Folder = "~/.sentinela/bin/"

// Command is one of sentinela's command lines, in parsed form.
type Command struct {
	Kind Kind
	// Names lists the recipes that the command runs.
	Names []string
	// Guard is set if the command can block a tool call, and so must block the call when the command fails.
	Guard bool

	// Scope says which lock an Engine command runs.
	Scope settings.Scope
	// Warn is set for a guard that refuses nothing on a machine without sentinela.
	Warn bool

	// Decision is what a guard answers on a machine without sentinela. It is "" where the guard refuses by its exit
	// status instead, as it does for Codex and in the entries that 0.2.0 wrote.
	Decision hook.Decision

	// Message is the text that is shown on a machine without sentinela. A guard puts its names before it.
	Message string

	// Install is the team's command, which a Bootstrap runs where the hook program is absent or older than Requires.
	Install, Requires string
}

// The hook's argument is a list with commas: the scope, at most one of these words, and the names. An example is
// "project,observe,notify". A guard that blocks on a machine without sentinela has neither word.
const (
	nonBlockingWord = "observe"
	warnWord        = "warn"
)

// These pieces enclose VALUE in the form that the package comment shows.
const (
	twoShellsStart = "set a "
	twoShellsSplit = ` -des \'; `
	bootstrapStart = "set bootstrap '" // A Bootstrap has this in place of twoShellsStart.
)

// Line returns the command's text.
func (c Command) Line() string {
	switch {
	case c.Kind == Bootstrap:
		return c.bootstrapLine()
	case c.Kind == Notice:
		return templates.Fill("entry-notice", "reply", noticeReply(c.Message))
	case c.Guard && c.Decision != "":
		return c.guardLine()
	}
	return templates.Fill("entry", "words", c.argument(), "sh", c.script())
}

// argument returns the hook's argument, which [FromArgs] reads back.
func (c Command) argument() string {
	words := []string{string(c.Scope)}
	switch {
	case !c.Guard:
		words = append(words, nonBlockingWord)
	case c.Warn:
		words = append(words, warnWord)
	}
	return strings.Join(append(words, c.Names...), ",")
}

// script returns the part for sh, which starts the hook with the argument in $2.
func (c Command) script() string {
	switch {
	case !c.Guard:
		return Folder + Program + " $2 || true" // A crash exits with 2, which would block the call.
	case c.Warn:
		return templates.Fill("entry-guard", "otherwise", "exit 0")
	}
	refuse := templates.Fill("entry-refuse", "lock", lockInShell(c.Scope), "why", "sentinela is not installed")
	return templates.Fill("entry-guard", "otherwise", refuse)
}

// lockInShell returns the path of a scope's lock as a word for sh, which is the same on every machine.
func lockInShell(scope settings.Scope) string {
	if scope == settings.User {
		return `"${CLAUDE_CONFIG_DIR:-$HOME/.claude}"/sentinela.lock`
	}
	return `"$CLAUDE_PROJECT_DIR"/` + filepath.ToSlash(lock.Path(scope, ""))
}

// FromArgs reads the arguments with which an [Engine] command starts the hook. From sh they come as one word with
// commas, and from PowerShell as several words.
func FromArgs(args []string) Command {
	words := strings.Split(strings.Join(args, ","), ",")
	c := Command{Kind: Engine, Scope: settings.Scope(cmp.Or(words[0], string(settings.Project))), Guard: true}
	for _, word := range words[1:] {
		switch word {
		case nonBlockingWord:
			c.Guard = false
		case warnWord:
			c.Warn = true
		default:
			c.Names = append(c.Names, word)
		}
	}
	return c
}

// Parse reads a command line, and reports whether it is one of sentinela's. The names in it may include recipes that
// only a newer version knows.
func Parse(line string) (Command, bool) {
	if !strings.Contains(line, Folder) {
		return Command{}, false
	}

	if strings.HasPrefix(line, codexStart) {
		return parseCodex(line)
	}

	head, scripts, found := strings.Cut(line, twoShellsSplit)
	if strings.HasPrefix(head, bootstrapStart) {
		return Command{Kind: Bootstrap}, found
	}
	if reply, hasReply := strings.CutPrefix(head, twoShellsStart+"'"); hasReply {
		if verdict := gjson.Get(reply, "hookSpecificOutput"); verdict.Exists() {
			return parseGuard(verdict, scripts), found
		}
		return Command{Kind: Notice, Message: gjson.Get(reply, "systemMessage").Str}, found
	}

	words, hasStart := strings.CutPrefix(head, twoShellsStart)
	return FromArgs([]string{words}), found && hasStart && text.HasOnly(words, ",-") && words == strings.ToLower(words)
}

// Package entry writes and recognises the command lines that sentinela puts in a settings file. Other tools reformat
// that file, so an entry is known by its command alone.
//
// A command must be right in two shells: on Windows without Git Bash, the client runs it in PowerShell.
// It starts with `set a VALUE -des \'`. To sh that makes VALUE $2, and the quote is escaped. To PowerShell it makes
// VALUE $a, and the quote opens the variable's description, which hides the part for sh. That part ends with `#'`,
// which closes the description and is a comment to sh. So the part for sh must hold no single quote.
package entry

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
	"sentinela/templates"
)

// Kind is one of the forms of our commands.
type Kind int

// The kinds.
const (
	Engine Kind = iota + 1 // starts the hook companion, which reads a lock
	Notice                 // tells a user who lacks sentinela
)

// Program is the name of the companion that an [Engine] command starts.
const Program = "hook"

// LeanProgram is the name under which the build that is only the hook is shipped.
const LeanProgram = "sentinela-hook"

// Rules stands among an [Engine] command's names for all of the team's rules.
const Rules = "rules"

// Folder is where commands look for the companions.
const Folder = "~/.sentinela/bin/"

// Command is one of our command lines.
type Command struct {
	Kind Kind
	// Names are the recipes that it runs.
	Names []string
	// Guard is set if it can block a tool call, and so must when it fails.
	Guard bool

	Scope settings.Scope // of an Engine command
	Warn  bool           // an Engine guard refuses nothing where sentinela is not installed

	Message string // of a Notice
}

// The words after an Engine command's scope that are no names. A guard that blocks has neither.
const (
	observeWord = "observe"
	warnWord    = "warn"
)

const (
	twoShellsStart = "set a "
	twoShellsSplit = ` -des \'; `
)

// Line returns the text of an [Engine] command or a [Notice].
func (c Command) Line() string {
	if c.Kind == Notice {
		// PowerShell takes curly quotes for straight ones.
		escape := strings.NewReplacer("'", `\u0027`, "‘", `\u2018`, "’", `\u2019`, "‚", `\u201a`, "‛", `\u201b`)
		return templates.Fill("entry-notice", "reply", escape.Replace(noticeReply(c.Message)))
	}

	words, sh := c.script()
	return templates.Fill("entry", "words", words, "sh", sh)
}

// script returns the hook's argument, and the lines for sh that start it with that as $2.
func (c Command) script() (argument, sh string) {
	words := []string{string(c.Scope)}
	refuse := templates.Fill("entry-refuse", "lock", lockInShell(c.Scope), "why", "sentinela is not installed")
	sh = templates.Fill("entry-guard", "otherwise", refuse)
	switch {
	case !c.Guard:
		words = append(words, observeWord)
		sh = Folder + Program + " $2 || true" // a crash exits 2, which would block
	case c.Warn:
		words = append(words, warnWord)
		sh = templates.Fill("entry-guard", "otherwise", "exit 0")
	}
	return strings.Join(append(words, c.Names...), ","), sh
}

func lockInShell(scope settings.Scope) string {
	if scope == settings.User {
		return `"${CLAUDE_CONFIG_DIR:-$HOME/.claude}"/sentinela.lock`
	}
	return `"$CLAUDE_PROJECT_DIR"/` + filepath.ToSlash(lock.Path(scope, ""))
}

func noticeReply(message string) string {
	var reply strings.Builder
	encoder := json.NewEncoder(&reply)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]string{"systemMessage": message}) // a string always encodes
	return strings.TrimSuffix(reply.String(), "\n")
}

// FromArgs reads the arguments with which an [Engine] command starts the hook: one word from sh, several from
// PowerShell.
func FromArgs(args []string) Command {
	words := strings.Split(strings.Join(args, ","), ",")
	c := Command{Kind: Engine, Scope: settings.Scope(cmp.Or(words[0], string(settings.Project))), Guard: true}
	for _, word := range words[1:] {
		switch word {
		case observeWord:
			c.Guard = false
		case warnWord:
			c.Warn = true
		default:
			c.Names = append(c.Names, word)
		}
	}
	return c
}

// Parse reports whether a command line has one of our forms. A name in it may be one that only a newer version knows.
func Parse(line string) (Command, bool) {
	if !strings.Contains(line, Folder) {
		return Command{}, false
	}

	if strings.HasPrefix(line, codexStart) {
		return parseCodex(line)
	}

	rest, twoShells := strings.CutPrefix(line, twoShellsStart)
	if !twoShells {
		return Command{}, false
	}

	if quoted, isNotice := strings.CutPrefix(rest, "'"); isNotice {
		reply, _, found := strings.Cut(quoted, "'"+twoShellsSplit)
		return Command{Kind: Notice, Message: gjson.Get(reply, "systemMessage").Str}, found
	}
	words, _, found := strings.Cut(rest, twoShellsSplit)
	return FromArgs([]string{words}), found && !strings.ContainsFunc(words, isNotInAName)
}

func isNotInAName(r rune) bool {
	return (r < 'a' || r > 'z') && !strings.ContainsRune("0123456789,-", r)
}

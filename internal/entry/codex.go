package entry

import (
	"strings"

	"sentinela/internal/sys/shellwords"
	"sentinela/templates"
)

// Codex runs a command in the user's own shell, which may be fish, so the command for Codex starts sh. Codex sets no
// variable for the project and may start in a subfolder, so the script finds the top of the repository, as Codex does.
// $1 is the path from there to the project, and $2 is the hook's argument.
const (
	codexStart = "sh -c '"
	codexSplit = "' sentinela "
)

// CodexLine returns an [Engine] command as Codex's hooks file holds it. Folder is the project's path from the top of
// its repository, or "" if it is the top.
func (c Command) CodexLine(folder string) string {
	if folder != "" {
		folder = "/" + folder
	}

	script := templates.Fill("entry-codex", "sh", c.script())
	return codexStart + script + codexSplit + shellwords.Quote(folder) + " " + c.argument()
}

// parseCodex is [Parse] for a line from [Command.CodexLine].
func parseCodex(line string) (Command, bool) {
	_, quoted, found := strings.Cut(line, codexSplit)
	args, areWords := shellwords.Split(quoted)
	if !found || !areWords || len(args) != 2 {
		return Command{}, false
	}
	return FromArgs(args[1:]), true
}

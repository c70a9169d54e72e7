package git

import (
	"slices"
	"strings"

	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
)

// statusCommand names no file-system monitor, since that is a program which the repository chooses.
func statusCommand(options ...string) []string {
	command := []string{"-c", "core.fsmonitor=false", "status", "--porcelain=v2", "-z", "--no-renames"}
	return append(command, options...)
}

// Status returns the status of a whole working tree in git's second porcelain format, with the branch and every
// untracked file. It is the dearest question of a large repository, so all who need it ask in these same words.
func (cache *Cache) Status(r repo.Repo) repo.Answer {
	command := statusCommand("--branch", "--no-ahead-behind", "--untracked-files=all", "--ignore-submodules=none")
	answer, _ := cache.ask(r, nil, command)
	return answer
}

// change is one file in a status.
type change struct {
	// code is "?" for an untracked file, "!" for an ignored one, "u" for a conflict,
	// and otherwise a letter or "." each for the index and the file.
	code string
	name string // from the top of the working tree; that of a folder ends in "/"
}

func (c change) isTracked() bool { return c.code != "?" && c.code != "!" }

// wholeStatus lists the changes in the working tree, and reports whether git could.
func (c *Call) wholeStatus() ([]change, bool) {
	answer := c.cache.Status(c.repo())
	if answer.TimedOut {
		c.cmd.GiveUp()
	}
	return parseStatus(answer.Output), answer.OK
}

func parseStatus(output string) (changes []change) {
	for _, record := range text.Records(output) {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "?", "!":
			changes = append(changes, change{code: kind, name: rest})
		case "1":
			fields := strings.SplitN(rest, " ", 8)
			changes = append(changes, change{code: fields[0], name: fields[len(fields)-1]})
		case "u":
			fields := strings.SplitN(rest, " ", 10)
			changes = append(changes, change{code: kind, name: fields[len(fields)-1]})
		}
	}
	return changes
}

// breadth is which files a status lists besides the modified ones.
type breadth int

const (
	trackedOnly breadth = iota
	withUntracked
	withIgnored
)

// status lists the changed files that the pathspecs match.
func (c *Call) status(pathspecs []string, wanted breadth) (found []string) {
	pathspecs = c.fromAnywhere(pathspecs)
	isWhole := len(pathspecs) == 0 || slices.Equal(pathspecs, []string{c.repo().Top})

	var changes []change
	if isWhole && wanted != withIgnored {
		changes, _ = c.wholeStatus()
	} else {
		options := [...][]string{
			trackedOnly:   {"--untracked-files=no", "--"},
			withUntracked: {"--untracked-files=all", "--"},
			withIgnored:   {"--untracked-files=all", "--ignored=matching", "--"},
		}[wanted]
		changes = parseStatus(c.git(nil, append(statusCommand(options...), pathspecs...)...))
	}

	for _, change := range changes {
		if wanted != trackedOnly || change.isTracked() {
			found = append(found, c.inTree(change.name))
		}
	}
	return found
}

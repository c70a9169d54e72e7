package rules

import (
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/text"
)

// isAboutMessage reports whether a condition looks at a commit's message.
func (r *Rule) isAboutMessage() bool { return r.CommitMessage != "" || r.UnlessCommitMessage != "" }

// matchMessage tests commit_message and unless_commit_message. Neither holds of a message that the line does not show,
// such as one that git writes for --fixup or keeps for --amend.
func (e *evaluator) matchMessage(command *effects.Command) bool {
	if !e.isAboutMessage() {
		return true
	}
	commits := e.effects().Commits
	i := slices.IndexFunc(commits, func(commit effects.Commit) bool { return commit.Command == command })
	if i < 0 || commits[i].Options.Has("--fixup", "--squash") {
		return false
	}

	options := commits[i].Options
	trailers := options.Values("--trailer")
	if options.Has("-s", "--signoff") {
		trailers = append(trailers, "Signed-off-by: the committer")
	}
	holds := func(paragraphs ...string) bool {
		return e.matchMessageText(strings.Join(append(paragraphs, trailers...), "\n\n"))
	}

	file := options.Value("-F", "--file")
	switch paragraphs := options.Values("-m", "--message"); {
	case len(paragraphs) > 0:
		return holds(paragraphs...)
	case file == "":
		return false
	case file == "-":
		file = "" // This stands for the standard input.
	default:
		file = shell.Join(command.GitCwd, file)
	}
	return e.holdsOfEachRun(command, func(run *shell.Command) bool { return holds(run.Input(file)) })
}

// matchMessageText tests the conditions on a message of which parts may be unknown. Such a part may hold what
// unless_commit_message asks for, except if that is about the start of the message and the subject is known.
func (r *Rule) matchMessageText(message string) bool {
	message = strings.TrimSpace(text.Unix(message))
	decisive := message
	if strings.HasPrefix(r.UnlessCommitMessage, "^") {
		decisive, _, _ = strings.Cut(message, "\n")
	}
	canTell := message != "" && (r.UnlessCommitMessage == "" || shell.Known(decisive))
	return canTell && matchUnless(message, r.CommitMessage, r.UnlessCommitMessage)
}

package effects

import (
	"strings"
	"testing"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/scratch"
)

func TestCommandBehindUnknownWrapperIsVisitedOnce(t *testing.T) {
	p := scratch.New(t)

	for line, want := range map[string]string{
		"mywrap git stash drop":           "mywrap git",
		"mywrap -- rm -r build":           "mywrap rm",
		"mywrap -c 'git stash drop'":      "mywrap git",
		"mywrap sh -c 'other git status'": "mywrap sh other git",
		"sudo mywrap gh pr merge":         "sudo mywrap gh",
		"docker exec box git push":        "docker git",
		"man git push":                    "man",
	} {
		effects := ofBash(p, line)
		var analysed []string
		for _, command := range effects.Commands {
			analysed = append(analysed, command.Name)
		}
		scratch.Equal(t, line, strings.Join(analysed, " "), want)

		for _, unfamiliar := range []func(*shell.Command){nil, func(*shell.Command) {}} {
			var followed []string
			effects.Follow(shell.Visitor{
				Unfamiliar: unfamiliar,
				Command: func(command *shell.Command) (shell.Status, bool) {
					followed = append(followed, command.Name)
					return shell.Likely, command.Name == "git"
				},
			})
			scratch.Equal(t, line+", followed again", strings.Join(followed, " "), want)
		}
	}
}

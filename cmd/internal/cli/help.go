package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// arrangeCommands puts the commands in groups for --help, with the everyday ones first.
func arrangeCommands(root *cobra.Command) {
	groups := []struct{ title, commands string }{
		{"Every day:", "apply list try log restore doctor"},
		{"Change the set-up:", "diff remove undo update import tidy migrate"},
		{"Roll it out to a team:", "check replay export"},
		{"Look things up:", "events schema"},
	}

	cobra.EnableCommandSorting = false
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for name := range strings.FieldsSeq(group.commands) {
			if command, _, err := root.Find([]string{name}); err == nil {
				command.GroupID = group.title
				root.RemoveCommand(command) // The help lists commands in the order in which they were added.
				root.AddCommand(command)
			}
		}
	}
}

// answerGuesses adds the commands that people try because other tools have them. Each only names the right one.
func answerGuesses(root *cobra.Command) {
	for _, guess := range []struct{ names, advice string }{
		{"init setup", "To set a project up, run sentinela by itself, or: sentinela apply --extends preset:safe"},
		{"install sync", "To install the hooks that this project's manifest names, run: sentinela apply"},
		{"status", "To see what is turned on, run: sentinela list. To see whether it works, run: sentinela doctor"},
		{"uninstall", "To take out all that sentinela added to this project, run: sentinela remove --all"},
	} {
		names := strings.Fields(guess.names)
		root.AddCommand(&cobra.Command{
			Use:                names[0],
			Aliases:            names[1:],
			Hidden:             true,
			DisableFlagParsing: true,
			RunE: func(command *cobra.Command, _ []string) error {
				return guessError{fmt.Errorf("there is no command %q. %s", command.CalledAs(), guess.advice)}
			},
		})
	}
}

// guessError is like [usageError], but already names the next step.
type guessError struct{ error }

package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// addCommands adds every command to the root, in the groups and the order in which the help lists them.
func (a *app) addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}

	group("Every day:",
		a.applyCommand(), a.listCommand(), a.tryCommand(), a.logCommand(), a.restoreCommand(), a.doctorCommand())
	group("Change the set-up:", a.diffCommand(), a.removeCommand(), a.undoCommand(), a.updateCommand(),
		a.importCommand(), a.tidyCommand(), a.migrateCommand())
	group("Roll it out to a team:", a.checkCommand(), a.replayCommand(), a.exportCommand())
	group("Look things up:", a.eventsCommand(), a.schemaCommand())
	addCompletion(root)
	answerGuesses(root)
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

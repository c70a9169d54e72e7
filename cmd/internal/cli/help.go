package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"sentinela/recipes"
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
	answerGuesses(root)
}

// answerGuesses adds the commands that people try because other tools have them, and one for each recipe, for the sake
// of `sentinela help push-guard`. Such a command and its help only name the right one.
func answerGuesses(root *cobra.Command) {
	answer := func(advice, name string, aliases ...string) {
		guess := &cobra.Command{Use: name, Aliases: aliases, Hidden: true, DisableFlagParsing: true}
		guess.RunE = func(*cobra.Command, []string) error {
			return guessError{fmt.Errorf("there is no command %q. %s", guess.CalledAs(), advice)}
		}
		guess.SetHelpFunc(func(*cobra.Command, []string) { fmt.Fprintln(root.OutOrStdout(), advice) })
		root.AddCommand(guess)
	}

	answer("To set a project up, run sentinela by itself, or: sentinela apply --extends preset:safe", "init", "setup")
	answer("To install the hooks that this project's manifest names, run: sentinela apply", "install", "sync")
	answer("To see what is turned on, run: sentinela list. To see whether it works, run: sentinela doctor", "status")
	answer("To take out all that sentinela added to this project, run: sentinela remove --all", "uninstall")
	for _, recipe := range recipes.All() {
		answer("To read about that recipe and its options, run: sentinela list "+recipe.Name, recipe.Name)
	}
}

// guessError is like [usageError], but already names the next step.
type guessError struct{ error }

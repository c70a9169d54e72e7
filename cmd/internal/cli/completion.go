package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/internal/engine"
	"sentinela/recipes"
)

// completeRecipes completes the last name in a list with commas, such as "push-guard,pre".
func completeRecipes(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndexByte(typed, ',')+1]
	for _, recipe := range recipes.All() {
		names = append(names, earlier+recipe.Name+"\t"+recipe.Summary)
	}
	return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
}

// completeOptions completes the argument of --set: first "RECIPE.OPTION=", and then the option's choices, if it has
// any.
func completeOptions(_ *cobra.Command, _ []string, typed string) (keys []string, _ cobra.ShellCompDirective) {
	for _, recipe := range recipes.All() {
		for _, option := range recipe.Options() {
			key := recipe.Name + "." + option.Name + "="
			choices := option.Choices
			if option.Kind == engine.Switch {
				choices = []string{"true", "false"}
			}
			if !strings.HasPrefix(typed, key) {
				keys = append(keys, key+"\t"+option.Help)
				choices = nil
			}
			for _, choice := range choices {
				keys = append(keys, key+choice)
			}
		}
	}
	return startingWith(typed, keys), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// completeSources completes the name of a preset. If no preset matches, the shell completes file names.
func completeSources(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	for _, preset := range presets() {
		names = append(names, preset.Name+"\t"+preset.Summary)
	}
	return startingWith(typed, names), cobra.ShellCompDirectiveDefault
}

// completeWith completes a flag that takes one of a few words.
func completeWith(cmd *cobra.Command, flag string, words ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func startingWith(typed string, candidates []string) []string {
	return slices.DeleteFunc(candidates, func(candidate string) bool { return !strings.HasPrefix(candidate, typed) })
}

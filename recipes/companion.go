package recipes

import (
	"io"

	"sentinela/internal/runner"
)

// Version is that of this source. A release replaces it in the programs at link time.
const Version = "0.2.0"

// ServeHook answers one call from the client, through an entry of format 2, with one JSON object or nothing.
// It does not fail: a guard that cannot decide denies, and an observer that cannot work tells the user.
// If the input or a guard takes too long, it answers and ends the process. The version is the program's.
func ServeHook(version string, args []string, stdin io.Reader, stdout io.Writer) {
	runner.ServeHook(catalogue, version, args, stdin, stdout)
}

// Main is like [ServeHook], for an entry of format 1, which starts one recipe with its options as flags.
func Main(recipe *Recipe, args []string, stdin io.Reader, stdout io.Writer) {
	runner.ServeRecipe(catalogue, recipe.declared, args, stdin, stdout)
}

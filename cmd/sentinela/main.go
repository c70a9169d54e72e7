// Command sentinela manages a team's Claude Code settings as code. Where sentinela-hook is missing, a copy of this
// program also serves as the hook.
package main

import (
	"os"

	"sentinela/cmd/internal/cli"
	"sentinela/internal/runner"
	"sentinela/recipes"
)

func main() {
	if runner.IsHook(os.Args[0]) {
		runner.Main(recipes.Catalogue, os.Args, os.Stdin, os.Stdout)
		return
	}
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Command sentinela-hook is the hook without the command line and the wizard, whose start-up every call from the
// client would otherwise pay for. `sentinela apply` installs it if it stands beside sentinela.
package main

import (
	"os"

	"sentinela/internal/runner"
	"sentinela/recipes"
)

func main() { runner.Main(recipes.Catalogue, os.Args, os.Stdin, os.Stdout) }

// Command sentinela turns a team's rules into Claude Code hooks. Started under a recipe's name, it is that hook.
package main

import (
	"os"
	"path/filepath"
	"strings"

	"sentinela/cmd/internal/cli"
	"sentinela/recipes"
)

func main() {
	if recipe := recipes.Companion(strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")); recipe != nil {
		recipes.Main(recipe, os.Args[1:], os.Stdin, os.Stdout)
		return
	}
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

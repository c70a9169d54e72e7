// Command sentinela manages a team's Claude Code settings as code. Started under a companion's name, it is that hook.
package main

import (
	"os"
	"path/filepath"
	"strings"

	"sentinela/cmd/internal/cli"
	"sentinela/generator"
	"sentinela/internal/entry"
	"sentinela/recipes"
)

func main() {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	if name == entry.Program {
		recipes.ServeHook(generator.Version(), os.Args[1:], os.Stdin, os.Stdout)
		return
	}
	if recipe := recipes.Companion(name); recipe != nil {
		recipes.Main(recipe, os.Args[1:], os.Stdin, os.Stdout)
		return
	}
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

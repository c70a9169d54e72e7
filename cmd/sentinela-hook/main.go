// Command sentinela-hook is the hook companion without the command line and the wizard, whose start-up every call
// from the client would otherwise pay for. `sentinela apply` installs it if it stands beside sentinela.
package main

import (
	"fmt"
	"os"

	"sentinela/recipes"
)

// version is replaced at link time in a release.
var version = recipes.Version

func main() {
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println("sentinela-hook version", version)
		return
	}
	recipes.ServeHook(version, os.Args[1:], os.Stdin, os.Stdout)
}

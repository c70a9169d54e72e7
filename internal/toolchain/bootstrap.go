package toolchain

// Bootstrap returns the command that runs `sentinela apply` from the project's own dependencies, and the advice for
// someone who has not installed those. Both are "" if the project does not depend on sentinela. The command never
// downloads a package, since anyone could publish one under that name.
func (p Project) Bootstrap() (command, hint string) {
	if !nodeDependsOn(p.Root, "sentinela") {
		return "", ""
	}

	manager := p.packageManager(p.Root)
	runner := "npx --no"
	if manager == "yarn" || manager == "bun" { // Yarn may have no node_modules, and bun's users no npx.
		runner = manager + " run"
	}
	return runner + " sentinela apply", "Run " + manager + " install, then start a new session."
}

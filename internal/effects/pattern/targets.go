package pattern

import (
	"slices"

	"sentinela/internal/effects"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/wordlist"
)

// Targets takes apart a command that does the same to each of a list of things. It maps each target to the command
// with that target alone: `rm -r a b` gives `rm -r a` and `rm -r b`. Any other command is returned whole, under "".
func Targets(command *effects.Command) map[string]*effects.Command {
	program, args := command.Name, command.Args
	if command.Git != nil {
		program, args = "git", command.Git
	}

	words := lists.Map(parseArguments(program, args).words, func(w word) string { return w.text })
	targets := words[min(len(words), wordsBeforeTargets(program, words)):]
	if len(targets) < 2 {
		return map[string]*effects.Command{"": command}
	}

	isTarget := lists.Set(targets)
	first := slices.IndexFunc(args, func(arg string) bool { return isTarget[arg] })
	others := lists.Without(args, targets)

	alone := map[string]*effects.Command{}
	for _, target := range targets {
		alone[target] = &effects.Command{Name: program, Args: slices.Insert(slices.Clone(others), first, target)}
	}
	return alone
}

// wordsBeforeTargets returns how many of a command's words come before its list of targets, which is all of them for a
// command that is not known to take such a list.
func wordsBeforeTargets(program string, words []string) int {
	const installers = "npm pnpm yarn bun pip pip3 uv poetry cargo go gem brew apt apt-get"
	is := func(programs, subcommands string) bool {
		return len(words) > 0 && wordlist.Has(programs, program) && wordlist.Has(subcommands, words[0])
	}

	switch {
	case wordlist.Has("rm rmdir unlink shred touch mkdir cat tee kill", program):
		return 0
	case is("git", "add rm restore clean"), is("docker podman", "rm rmi stop kill"):
		return 1
	case is(installers, "install i add get uninstall remove"):
		return 1
	case is("git", "push"), is("uv", "pip"), is("kubectl oc", "delete"):
		return 2
	}
	return len(words)
}

package toolchain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
)

// MissingProgram returns a warning about the first of the command lines whose program, or that program's script, cannot
// be found. It returns "" if all are found. The owner is the name of the recipe or rule. None of the lines is run.
func MissingProgram(owner string, lines []string, root string) string {
	for _, line := range lines {
		if absent := cmp.Or(Open(root).missingProgram(line), missingScript(line, root)); absent != "" {
			return owner + " cannot find " + text.Plain(absent) +
				", so its command cannot run. Install or restore it, or change the command"
		}
	}
	return ""
}

// missingScript returns the file that a line such as "sh check.sh" gives to an interpreter, if there is no such file.
func missingScript(line, root string) string {
	words := getopt.Options{Operands: strings.Fields(line)}
	file := words.Operand(1)
	isInterpreter := wordlist.Has("sh bash python python3 node", words.Operand(0))
	namesAFile := file == shellwords.Quote(file) && file[0] != '-' && filepath.Ext(file) != ""
	if isInterpreter && namesAFile && !paths.IsFile(paths.Join(root, file)) {
		return file
	}
	return ""
}

// missingProgram returns the first program of a command line if it cannot be found, or else the same for the line that
// the program launches: `npm run lint` needs npm, and then the eslint of that script.
func (p Project) missingProgram(line string) string {
	const maxDepth = 5 // A script may call itself.
	const forWorkspaces = `^(p?npm|yarn|bun) ([^&|;]* )?(-r|-F|-ws?|--recursive|--filter|(--)?workspaces?)([ =]|$)`

	dir, env := p.Root, p.Env(p.Root)
	for depth := range maxDepth {
		first, rest, _ := strings.Cut(line, " && ")
		if words, _ := shellwords.Split(first); len(words) == 2 && words[0] == "cd" {
			dir, line = paths.Physical(paths.Join(dir, words[1])), rest
		}

		// Only a plain word can be looked up, and not an empty line or the start of `$TOOL check` or `CI=1 npm test`.
		program := getopt.Options{Operands: strings.Fields(line)}.Operand(0)
		mayBeBuiltFirst := depth > 0 && strings.Contains(program, "/")
		if program != shellwords.Quote(program) || strings.Contains(program, "=") || mayBeBuiltFirst {
			return ""
		}

		lookup := proc.Command{Args: proc.Shell("command -v " + program), Dir: dir, Env: env, Timeout: 10 * time.Second}
		switch result, _ := lookup.Run(); {
		case result.Failed():
			return program
		case program == "yarn" && p.nearest(dir, ".pnp.cjs", ".pnp.js") != "":
			return "" // Only yarn itself can find the programs in its archives.
		case regex.Get(forWorkspaces).MatchString(line) && !p.hasNodeModules(dir):
			return "node_modules"
		}
		line, env = launchedBy(line, dir), p.Env(dir)
	}
	return ""
}

func (p Project) hasNodeModules(dir string) bool {
	return slices.ContainsFunc(p.installDirs(dir), func(dir string) bool { return paths.IsDir(dir + "/node_modules") })
}

// launchedBy returns the command line that the start of line hands to a package manager or to make, in dir. It
// returns "" if there is none, or if the task may install or find its programs by itself.
func launchedBy(line, dir string) string {
	// The groups are a program of Python's environment, a script of package.json, and a target of the Makefile.
	match := regex.Get(`^(?:(?:poetry run|uv run (?:--frozen )?--no-sync) (\w[\w-]*)(?:\s|$)` +
		`|(?:p?npm|yarn|bun run)(?: run)? (\S+)(?:$|\n| && | -- )|make +(\w\S*))`).FindStringSubmatch(line)
	if match == nil {
		return ""
	}

	all, name := packageScripts(dir), match[2]
	if match[3] != "" && !regex.Get(`(?m)PATH|^(if|-?include )`).MatchString(readMakefile(dir)) {
		all, name = makeTargets(dir), match[3]
	}
	task := all[all.firstCheck(name)]

	// The task's own program comes after a target's prerequisites, any messages, and the usual variables.
	preamble := regex.Get(`^(make .*\n\b|echo [^&\n]*(&& |\n)|(CI|NODE_\w+|TZ)=\S+ )*`)
	return cmp.Or(match[1], preamble.ReplaceAllString(task, ""))
}

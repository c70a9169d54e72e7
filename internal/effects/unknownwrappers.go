package effects

import (
	"slices"
	"strings"

	"sentinela/internal/effects/files"
	"sentinela/internal/effects/forge"
	"sentinela/internal/effects/git"
	"sentinela/internal/effects/shell"
	"sentinela/internal/effects/wrappers"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// isKnown reports whether the analysis has a model of a program.
func isKnown(name string) bool {
	return files.Knows(name) || git.IsProgram(name) || forge.IsProgram(name) || name == "sentinela"
}

// followUnknownWrapper treats an unknown program as a wrapper if its arguments spell a command that a guard would
// judge, as in mywrap git push. It follows the first such command, and no other.
func followUnknownWrapper(program *shell.Command) {
	args := program.Args
	if len(args) < 3 || isKnown(program.Name) || wrappers.TakesText(program.Name) {
		return
	}

	for i := 1; i < len(args); i++ {
		command := args[i:]
		switch {
		case wrappers.RunsElsewhere(program.Name):
			// A command in a container works on other files, so only a push still reaches what is guarded.
			if isPush(command) {
				program.Start(i, shell.Unknown)
				return
			}
		case isTextOption(args[i-1]): // The word is text, as in tool -m rm.
		case spellsCommand(command), mayBeCommand(command) && mayStartCommand(args[:i]):
			program.Start(i, program.Dir)
			return
		case isScriptOption(args[i-1]) && spellsScript(args[i]):
			program.Shell(args[i], program.Dir, nil)
			return
		}
	}
}

// programOf returns the name of a command's program, in lower case.
func programOf(command []string) string { return strings.ToLower(shell.ProgramName(command[0])) }

func isPush(command []string) bool {
	return programOf(command) == "git" && git.GlobalOptions(command[1:]).Operand(0) == "push"
}

// spellsCommand reports whether words can hardly be anything but a command, wherever they stand, as with git push.
func spellsCommand(command []string) bool {
	if len(command) < 2 {
		return false
	}

	switch name, next := programOf(command), command[1]; {
	case git.IsProgram(name):
		return git.IsBuiltin(git.GlobalOptions(command[1:]).Operand(0))
	case forge.IsProgram(name):
		return wordlist.Has("api pr mr repo git push", next)
	case name == "sentinela":
		return wordlist.Has("apply remove undo migrate import update doctor", next)
	default:
		return shell.IsShell(name) && strings.HasPrefix(next, "-") && strings.HasSuffix(next, "c")
	}
}

// mayBeCommand reports whether words may be a command, though they may also be a subcommand or a package's name, as rm
// is in tool env rm x.
func mayBeCommand(command []string) bool {
	name := programOf(command)
	isCommonWord := wordlist.Has("install patch test file tree stat time sort ls env command", name)
	return len(command) > 1 && (files.Knows(name) && !isCommonWord || shell.IsShell(name))
}

// mayStartCommand reports whether a command is likely after these words. They must be a program with only options, or
// end in a word that announces a command, such as "--" or "exec".
func mayStartCommand(before []string) bool {
	last := before[len(before)-1]
	isOperand := func(word string) bool { return !strings.HasPrefix(word, "-") }
	return wordlist.Has("-- run exec", last) || isScriptOption(last) || !slices.ContainsFunc(before[1:], isOperand)
}

func isScriptOption(word string) bool { return wordlist.Has("-c --command --cmd --run --exec", word) }

func isTextOption(word string) bool {
	return wordlist.Has("-m --message --title --body --text --prompt", word)
}

// spellsScript reports whether text is a command line in which a guard would judge some command.
func spellsScript(text string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(";&|\n", r) }
	if _, err := shellwords.Parse(text); err != nil {
		return false // The script is in another language.
	}

	return slices.ContainsFunc(strings.FieldsFunc(text, isSeparator), func(part string) bool {
		command := strings.Fields(part)
		return len(command) > 1 && (spellsCommand(command) || mayBeCommand(command))
	})
}

package trace

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinela/internal/effects/wrappers"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/wordlist"
)

// addReference records that the code names a program or a path, and returns the [Reference.Path].
func (s *shellReader) addReference(role Role, w Word, sc scope) string {
	ref := Reference{Word: w, Role: role, Path: filepath.Clean(w.Text), Optional: sc.optional}
	if !isAbsolute(w.Text) {
		ref.Path = filepath.Join(cmp.Or(s.dir, s.environment.Project), w.Text)
		ref.Relative = s.dir == ""
		ref.AfterCd = s.dir != ""
	}
	if !isKnown(w.Text) || strings.ContainsAny(w.Text, "*?") || ref.AfterCd && !isKnown(s.dir) {
		ref.Path = ""
	}

	s.References = append(s.References, ref)
	return ref.Path
}

// external reads a command that is neither a builtin nor a function.
func (s *shellReader) external(words []Word, sc scope) {
	words, sc = s.unwrap(words, sc)
	if len(words) == 0 || strings.HasPrefix(words[0].Text, "-") {
		// A wrapper's option, as in `env -i x`, hides the program, which may then do anything.
		s.ReadsInput = s.ReadsInput || sc.stdin == nil
		s.setStatus(Computed)
		return
	}

	file := s.addReference(Program, words[0], sc)
	args := texts(words)
	name := path.Base(args[0])

	if check, status := checkName(args); check != "" {
		s.check(words, check, status, sc)
		return
	}
	if s.utility(name, words, sc) || isInterpreter(name) && s.interpreter(name, words, sc) {
		return
	}
	if strings.Contains(args[0], "/") && s.isUserScript(file) {
		s.script(file, "", nil, args[1:], sc)
		return
	}

	s.Partial = s.Partial || !isKnown(args[0])
	// An argument such as /Users/ana/notes may exist on only one machine.
	for _, arg := range words[1:] {
		if isAbsolute(arg.Text) && !isTextTool(name) {
			s.addReference(Value, arg, sc)
		}
	}
	output := Unknown
	if printsLines(strings.Join(args, " ")) {
		output = Lines
	}
	s.unknownProgram(name, output, words[0].Place, sc)
}

// printsLines reports whether a command usually prints several lines.
func printsLines(command string) bool {
	return regex.Matches(command, `^(git (-C \S+ )?(status|log|diff)|cat \S+\.md)( |$)`) && !asksForOneLine(command)
}

// asksForOneLine reports whether a command has an option such as the one in `git log -1` or `head -n 1`.
func asksForOneLine(command string) bool {
	return regex.Matches(command, ` (-|-n ?|--max-count=|--lines=)1\b| --(shortstat|quiet)| -[zc]\b`)
}

// isUserScript reports whether a program may be one of the user's scripts, rather than an installed tool.
func (s *shellReader) isUserScript(file string) bool {
	if file == "" || regex.Matches(file, `[/\\](node_modules|\.?venv|\.sentinela)[/\\]|gradlew$|mvnw$`) {
		return false
	}
	return IsScript(file) || strings.HasPrefix(file, s.environment.Project) || strings.Contains(file, ".claude")
}

// isTextTool reports whether a program is one that hooks use only to look at text or files.
func isTextTool(name string) bool {
	return wordlist.Has("grep egrep rg sed awk cut tr wc head tail basename dirname date ls find uname realpath", name)
}

// unknownProgram reads a program of which only the name is known.
func (s *shellReader) unknownProgram(name, output string, at Place, sc scope) {
	if !isTextTool(name) {
		s.record(&s.SideEffects, Action{Place: at, Text: name, Stream: sc.stdout.stream}, sc)
	}

	s.printUnknown(at, output, sc)
	s.setStatus(inherited)
}

// printUnknown records a program's unknown output, if the code captures it or sends it to standard error. Output that
// is left on standard output is not recorded, since the program may print nothing.
func (s *shellReader) printUnknown(at Place, output string, sc scope) {
	if sc.stdout.capture != nil || sc.stdout.stream == Stderr {
		s.print(at, sc.stdout, output, sc)
	}
}

// unwrap passes over the assignments and the wrappers before a program, as in `env A=1 timeout 5 lint`. It stops at a
// wrapper's option, since one such as `env -C dir` or `xargs -I` changes how the program runs.
func (s *shellReader) unwrap(words []Word, sc scope) ([]Word, scope) {
	for len(words) > 1 {
		if variable, _, assigns := strings.Cut(words[0].Text, "="); assigns && !strings.Contains(variable, "/") {
			s.set(variable, Unknown, sc)
			words = words[1:]
			continue
		}

		// Other wrappers, such as dotenv, do work of their own, and may themselves be missing.
		name := strings.TrimPrefix(words[0].Text, "/usr/bin/")
		if onlyStarts := name == "exec" || wrappers.Is(name) && wrappers.IsTransparent(name); !onlyStarts {
			break
		}
		if strings.HasPrefix(words[1].Text, "-") {
			return words[1:], sc
		}

		call, _ := wrappers.Unwrap(name, texts(words[1:]))
		words = words[len(words)-len(call.Command):]
		s.ChangesPath = s.ChangesPath || name == "sudo" // Sudo has a PATH of its own.
		if name == "xargs" {
			// Xargs reads standard input itself, and turns it into more arguments.
			sc.stdin = new(Unknown)
			words = append(slices.Clone(words), Word{Text: Unknown})
		}
	}
	return words, sc
}

// isFilter reports whether a program passes text on, and succeeds whatever the text says.
func isFilter(name string) bool { return wordlist.Has("head tail cat tee sort uniq cut", name) }

// utility reads one of the programs that carry the input, a reply or a script's own folder, such as jq, cat and
// dirname. It reports whether the command was such a program.
func (s *shellReader) utility(name string, words []Word, sc scope) bool {
	args := texts(words[1:])
	output := Unknown

	switch {
	case name == "jq":
		s.jq(words, sc)
		return true
	case name == "cat" && (len(args) == 0 || wordlist.Has("- /dev/stdin", args[0])):
		s.noteOpened(words[0].Place, strings.Join(args, " "), sc)
		output = s.readInput(words[0].Place, sc)
	// Tee writes a file, so the hook does more than print.
	case name == "tee":
		s.record(&s.Prints, Action{Place: words[0].Place, Stream: Captured, Text: Unknown}, sc)
		s.ReadsInput = s.ReadsInput || sc.stdin == nil
	// A filter in a pipe passes on some unknown part of its input, and succeeds.
	case isFilter(name) && sc.stdin != nil:
		keepsLines := strings.Contains(*sc.stdin, Lines) && !asksForOneLine(strings.Join(texts(words), " "))
		if keepsLines && sc.stdout.stream != Stdout {
			output = Lines
		}
	// Scripts find the project with `cd "$(git rev-parse --show-toplevel)"`.
	case name == "git" && slices.Equal(args, []string{"rev-parse", "--show-toplevel"}):
		if repo.Find(s.environment.Project).Top == s.environment.Project {
			output = s.environment.Project
		}
	// Scripts find their own folder with `dirname "$0"`.
	case wordlist.Has("dirname realpath readlink", name) && len(args) > 0 && isAbsolute(args[len(args)-1]):
		output = args[len(args)-1]
		if !isKnown(output) {
			output = Unknown
		} else if name == "dirname" {
			output = path.Dir(output)
		}
	default:
		return false
	}

	// As in printUnknown, unknown text that is left on standard output may be empty, so it is not recorded.
	if output != Unknown || sc.stdout.stream != Stdout {
		s.print(words[0].Place, sc.stdout, output, sc)
	}
	s.setStatus(0)
	return true
}

// isInterpreter reports whether a program runs a script that is named in its arguments.
func isInterpreter(name string) bool {
	return languageOf(name) != otherLanguage || wordlist.Has("ruby perl php bb uv npx", name)
}

// interpreter reads the code or the script that an interpreter is given, and reports whether there was any.
func (s *shellReader) interpreter(name string, words []Word, sc scope) bool {
	args := texts(words)
	i := 1
	for ; i < len(args) && args[i] != "-"; i++ {
		inShell := languageOf(name) == shellLanguage
		takesCode := wordlist.Has("-c -e -p --eval", args[i])
		if inShell {
			// A shell's -c may end a cluster of options, as in bash -lc.
			takesCode = regex.Matches(args[i], `^-\w*c$`)
		}

		switch arg := args[i]; {
		case takesCode && i+1 < len(args):
			s.inline(name, args[1:i+1], words[i+1], args[i+2:], sc)
			return true
		case wordlist.Has("-m -n --check --directory --project", arg):
			return false
		case wordlist.Has("--with --python --require --import -r", arg):
			i++
		case strings.HasPrefix(arg, "-"), arg == "run", arg == "pipefail":
		case languageOf(arg) != otherLanguage && !IsScript(arg): // As in `uv run python x.py`.
			name = arg
		case IsScript(arg) && !strings.ContainsAny(arg, "\n;") || inShell:
			// These run scripts of several languages, so the extension decides.
			if name == "uv" || name == "npx" {
				name = interpreterFor(arg)
			}
			s.script(s.addReference(Script, words[i], sc), name, args[1:i], args[i+1:], sc)
			return true
		default:
			s.Partial = s.Partial || !isKnown(arg)
			return false
		}
	}

	// The code may be on standard input, as in `python3 <<EOF`. Then the hook's input does not reach the program.
	code := sc.stdin
	if code != nil {
		sc.stdin = new("")
		s.inline(name, nil, Word{Text: *code, Place: words[0].Place}, args[min(i+1, len(args)):], sc)
	}
	return code != nil
}

// inline reads code that is given to an interpreter as text, as in `bash -c '...'`.
func (s *shellReader) inline(interpreter string, options []string, code Word, args []string, sc scope) {
	if languageOf(interpreter) == shellLanguage {
		isLogin := func(option string) bool { return wordlist.Has("-l -i -lc -ic -lic -ilc --login", option) }
		if slices.ContainsFunc(options, isLogin) {
			s.noteUnreadCode() // A login or interactive shell reads the user's start-up files.
		}

		// The outer shell pastes the project's path in, and the inner one splits it unless it is quoted again.
		project := regexp.QuoteMeta(s.environment.Project)
		code.Text = regexp.MustCompile(`'`+project+`([^']*)'`).ReplaceAllString(code.Text, `"$${CLAUDE_PROJECT_DIR}$1"`)
		code.Text = strings.ReplaceAll(code.Text, s.environment.Project, "${CLAUDE_PROJECT_DIR}")
		args = args[min(1, len(args)):] // The first argument after the code is $0.
	}

	s.follow(source{text: code.Text, within: &code.Place}, interpreter, options, args, sc)
}

// script reads a script file. If no interpreter is given, the script's first line names one.
func (s *shellReader) script(file, interpreter string, options, args []string, sc scope) {
	src, err := s.load(file)
	if err != nil {
		s.unfollowed(src, err, sc)
		return
	}

	if interpreter == "" {
		interpreter, options = shebang(src.text)
	}
	s.Arguments = append(s.Arguments, args...)
	s.follow(src, interpreter, options, args, sc)
}

// follow reads code that runs in a process of its own, with the reader for the interpreter's language.
func (s *shellReader) follow(src source, interpreter string, options, args []string, sc scope) {
	// The new process has its own set -e and its own variables.
	sc.tested = false
	sc.assignedTo = ""
	s.setStatus(0)

	var err error
	read := func() {
		switch lang := languageOf(interpreter); lang {
		case shellLanguage:
			child := s.newShell(src, interpreter, sc)
			child.dir, child.args = s.dir, args
			child.setOptions(options)
			err = child.read(sc)
		case python, javaScript:
			err = s.readProgram(src, lang, len(args) > 0, sc)
		default:
			err = errors.New("is in a language that doctor does not read")
		}
	}
	s.resume(&s.exited, func() { s.descend(&src, read) })
	if err != nil {
		s.unfollowed(src, err, sc)
	}
}

// unfollowed records a process whose code was not read, so that it may read the input and have any status.
func (s *shellReader) unfollowed(src source, reason error, sc scope) {
	s.skip(src.file, reason)
	s.ReadsInput = s.ReadsInput || sc.stdin == nil
	s.unknownProgram("", Unknown, src.place(0), sc)
	s.setStatus(Computed)
}

package trace

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
)

func (s *shell) use(role Role, w word, sc scope) Use {
	use := Use{
		Place: w.at, Role: role, Name: w.text, Dir: s.dir, Optional: sc.optional, Written: w.written, Start: w.start,
		Bare: w.node != nil && w.node.Lit() != "",
	}
	s.Uses = append(s.Uses, use)
	return use
}

// program reads a command that is not the shell's own.
func (s *shell) program(words []word, sc scope) {
	words, sc = s.unwrap(words, sc)
	if len(words) == 0 || strings.HasPrefix(words[0].text, "-") {
		s.ReadsInput = s.ReadsInput || sc.stdin == nil
		s.setStatus(Computed)
		return
	}

	use := s.use(Program, words[0], sc)
	name := path.Base(use.Name)
	args := texts(words)

	if check, status := checkIn(args); check != "" {
		s.check(words[0].at, check, status, sc)
		return
	}
	if s.utility(name, words, sc) || isInterpreter(name) && s.interpreter(name, words, sc) {
		return
	}
	if file := use.Path(s.world.Project); strings.Contains(use.Name, "/") && s.isOwn(file) {
		s.script(file, "", args[1:], sc)
		return
	}

	s.Partial = s.Partial || !isKnown(use.Name)
	for _, arg := range words[1:] {
		if isAbsolute(arg.text) && !isTextTool(name) {
			s.use(Value, arg, sc)
		}
	}
	s.other(name, words[0].at, sc)
}

// isOwn reports whether a program may be one of the user's scripts, rather than an installed tool.
func (s *shell) isOwn(file string) bool {
	if file == "" || pattern.Get(`[/\\](node_modules|\.?venv|\.sentinela)[/\\]|gradlew$|mvnw$`).MatchString(file) {
		return false
	}
	return IsScript(file) || strings.HasPrefix(file, s.world.Project) || strings.Contains(file, ".claude")
}

// isTextTool knows the programs that hooks use to look at things.
func isTextTool(name string) bool {
	return IsOneOf(name, "grep egrep rg sed awk cut tr wc head tail basename dirname date ls find uname realpath")
}

// other reads a program of which only the name is known.
func (s *shell) other(name string, at Place, sc scope) {
	if !isTextTool(name) {
		s.act(Action{Place: at, Kind: Work, Text: name}, sc)
	}

	s.printUnknown(at, sc)
	s.setStatus(inherited)
}

// printUnknown notes a program's output where the code has sent it somewhere on purpose.
func (s *shell) printUnknown(at Place, sc scope) {
	if sc.stdout.capture != nil || sc.stdout.stream == Stderr {
		s.print(at, sc.stdout, Unknown, sc)
	}
}

// unwrap passes over the programs that only start another, where they have no options to obscure which.
func (s *shell) unwrap(words []word, sc scope) ([]word, scope) {
	for len(words) > 1 {
		name := words[0].text
		variable, _, assigns := strings.Cut(name, "=")

		switch {
		case name == "timeout" && len(words) > 2 && !strings.HasPrefix(words[1].text, "-"):
			words = words[1:]
		case name == "xargs":
			sc.stdin = new(Unknown)
			words = append(slices.Clone(words), word{text: Unknown})
		case assigns && !strings.Contains(variable, "/"):
			s.set(variable, Unknown, sc)
		case !IsOneOf(name, "exec env /usr/bin/env nohup"):
			return words, sc
		}
		words = words[1:]
	}
	return words, sc
}

func isFilter(name string) bool { return IsOneOf(name, "head tail cat tee sort uniq cut") }

// utility reads the programs that carry the input, a reply or a script's own folder, and reports whether it was one.
func (s *shell) utility(name string, words []word, sc scope) bool {
	args := texts(words[1:])
	output := Unknown

	switch {
	case name == "jq":
		s.jq(words, sc)
		return true
	case name == "cat" && (len(args) == 0 || IsOneOf(args[0], "- /dev/stdin")):
		output = s.readInput(words[0].at, sc)
	case name == "tee":
		s.act(Action{Place: words[0].at, Kind: Print, Stream: Kept, Text: Unknown}, sc)
		s.ReadsInput = s.ReadsInput || sc.stdin == nil
	case isFilter(name) && sc.stdin != nil:
	case name == "git" && slices.Equal(args, []string{"rev-parse", "--show-toplevel"}):
		if _, err := os.Stat(filepath.Join(s.world.Project, ".git")); err == nil {
			output = s.world.Project
		}
	case IsOneOf(name, "dirname realpath readlink") && len(args) > 0 && isAbsolute(args[len(args)-1]):
		output = args[len(args)-1]
		if name == "dirname" {
			output = path.Dir(output)
		}
		if !isKnown(args[len(args)-1]) {
			output = Unknown
		}
	default:
		return false
	}

	if output != Unknown || sc.stdout.stream != Stdout {
		s.print(words[0].at, sc.stdout, output, sc)
	}
	s.setStatus(0)
	return true
}

func isInterpreter(name string) bool {
	return languageOf(name) != otherLanguage || IsOneOf(name, "ruby perl php bb uv npx")
}

// interpreter reads the code or the script that an interpreter is given, and reports whether there was any.
func (s *shell) interpreter(name string, words []word, sc scope) bool {
	var options []string
	for i := 1; i < len(words); i++ {
		arg := words[i].text
		inShell := languageOf(name) == shellLanguage
		takesCode := IsOneOf(arg, "-c -e -p --eval")
		if inShell {
			takesCode = strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c") && !strings.HasPrefix(arg, "--")
		}

		switch {
		case takesCode && i+1 < len(words):
			s.inline(name, append(options, arg), words[i+1], texts(words[i+2:]), sc)
			return true
		case IsOneOf(arg, "-m -n --check --directory --project"):
			return false
		case IsOneOf(arg, "--with --python --require --import -r"):
			i++
		case arg == "-":
			return s.codeOnInput(name, words[0].at, texts(words[i+1:]), sc)
		case strings.HasPrefix(arg, "-"), arg == "run", arg == "pipefail":
			options = append(options, arg)
		case languageOf(arg) != otherLanguage && !IsScript(arg):
			name = arg
		case IsScript(arg) && !strings.ContainsAny(arg, "\n;") || inShell:
			if name == "uv" || name == "npx" {
				name = interpreterFor(arg)
			}
			s.script(s.use(Script, words[i], sc).Path(s.world.Project), name, texts(words[i+1:]), sc, options...)
			return true
		default:
			s.Partial = s.Partial || !isKnown(arg)
			return false
		}
	}
	return s.codeOnInput(name, words[0].at, nil, sc)
}

// codeOnInput reads `python3 <<EOF`.
func (s *shell) codeOnInput(name string, at Place, args []string, sc scope) bool {
	if sc.stdin == nil {
		return false
	}

	code := word{text: *sc.stdin, at: at}
	sc.stdin = new("")
	s.inline(name, nil, code, args, sc)
	return true
}

func (s *shell) inline(interpreter string, options []string, code word, args []string, sc scope) {
	if languageOf(interpreter) == shellLanguage {
		if slices.ContainsFunc(options, func(o string) bool { return IsOneOf(o, "-l -i -lc -ic -lic -ilc --login") }) {
			s.sourcesUnseen() // it reads the user's start-up files
		}

		// The outer shell pastes the project's path in, and the inner one splits it unless it is quoted again.
		project := regexp.QuoteMeta(s.world.Project)
		code.text = regexp.MustCompile(`'`+project+`([^']*)'`).ReplaceAllString(code.text, `"$${CLAUDE_PROJECT_DIR}$1"`)
		code.text = strings.ReplaceAll(code.text, s.world.Project, "${CLAUDE_PROJECT_DIR}")
		args = args[min(1, len(args)):]
	}

	s.follow(source{text: code.text, within: &code.at}, interpreter, options, args, sc)
}

// script reads a file. With no interpreter given, its first line names one.
func (s *shell) script(file, interpreter string, args []string, sc scope, options ...string) {
	src := source{}
	loaded := false
	if file != "" {
		src, loaded = s.load(file)
	}
	if !loaded {
		s.Partial = true
		s.unfollowed(Place{}, sc)
		return
	}

	if interpreter == "" {
		interpreter, options = shebang(src.text)
	}
	for _, arg := range args {
		if pattern.Get(`^[-\w=]+$`).MatchString(arg) {
			s.Arguments = append(s.Arguments, arg)
		}
	}
	s.follow(src, interpreter, options, args, sc)
}

func (s *shell) follow(src source, interpreter string, options, args []string, sc scope) {
	sc.tested = false
	sc.holder = ""
	s.setStatus(0)

	var err error
	s.descend(func() {
		switch lang := languageOf(interpreter); lang {
		case shellLanguage:
			child := s.newShell(src, s.dir, args)
			child.setOptions(options)
			err = child.run(interpreter, sc)
			if err != nil {
				err = notShell(err)
			}
		case python, javaScript:
			err = s.readProgram(src, lang, len(args) > 0, sc)
		default:
			err = errors.New("is in a language that doctor does not read")
		}
	})

	if err != nil {
		s.skip(src.file, err)
		s.unfollowed(src.place(0), sc)
	}
}

// unfollowed stands for code that may do anything.
func (s *shell) unfollowed(at Place, sc scope) {
	s.ReadsInput = s.ReadsInput || sc.stdin == nil
	s.other("", at, sc)
	s.setStatus(Computed)
}

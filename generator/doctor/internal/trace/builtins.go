package trace

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sentinela/generator/doctor/internal/pattern"

	"mvdan.cc/sh/v3/syntax"
)

func isProbe(name string) bool { return IsOneOf(name, "[ test command which type hash") }

func (s *shell) call(call *syntax.CallExpr, sc scope) {
	if len(call.Args) == 0 {
		if !strings.ContainsAny(s.src.text[call.Pos().Offset():call.End().Offset()], "(`") {
			s.setStatus(0) // else it is the substitution's
		}
		s.assign(call.Assigns, sc)
		return
	}

	s.assign(call.Assigns, sc)
	inner := sc
	inner.fallback = sc.fallback || isProbe(call.Args[0].Lit())
	words := s.words(call.Args, inner)
	if len(words) == 0 {
		return
	}

	if !IsOneOf(words[0].text, "echo printf") {
		for _, arg := range call.Args {
			s.noteUnquoted(arg)
		}
	}

	if f, defined := s.functions[words[0].text]; defined {
		s.callFunction(f, words, sc)
	} else if !s.builtin(words, sc) {
		s.program(words, sc)
	}
}

func (s *shell) callFunction(f function, words []word, sc scope) {
	name := words[0].text
	sc.incidental = sc.incidental || isLogger(name)

	callee := *s
	callee.src = f.src
	callee.args = texts(words[1:])
	callee.inFunction = true
	callee.returned = new([]run)
	callee.functions = maps.Clone(s.functions)
	callee.functions[name] = function{body: &syntax.Stmt{}, src: f.src} // recursion adds nothing new

	s.descend(func() { callee.stmt(f.body, sc) })
	s.now = join(s.now, *callee.returned)
	s.dir = callee.dir
}

func isLogger(name string) bool {
	return pattern.Get(`(?i)(^|_)(log|debug|dbg|trace|usage)`).MatchString(name)
}

// builtin reads one of the shell's own commands, and reports whether it was one.
func (s *shell) builtin(words []word, sc scope) bool {
	name, args := words[0].text, texts(words[1:])
	status := 0

	switch name {
	case "exit":
		s.exitWith(words, sc)
	case "return":
		s.returnWith(words)
	case "exec":
		s.program(words, sc)
		s.leave(s.exited)
	case ".", "source":
		s.source(words, sc)
		return true
	case "echo":
		s.print(words[0].at, sc.stdout, echo(args, s.posix), sc)
	case "printf":
		s.printf(words, sc)
	case "pwd":
		s.print(words[0].at, sc.stdout, knownOr(s.dir)+"\n", sc)
	case "cd", "pushd", "popd":
		s.changeFolder(words, sc)
	case "read", "readarray", "mapfile", "getopts", "let", "unset":
		s.readInto(name, args, sc)
		status = inherited
	case "set":
		s.setOptions(args)
	case "shift":
		s.args = []string{Unknown}
	case "eval":
		s.sourcesUnseen()
		status = inherited
	case "trap":
		s.Partial = s.Partial || len(args) > 0 && s.trapMayAnswer(args[0])
	case "false":
		status = 1
	default:
		if isProbe(name) {
			s.Probed = append(s.Probed, args...)
			s.printUnknown(words[0].at, sc)
			status = inherited
		} else if !IsOneOf(name, ": true alias break builtin continue disown kill shopt times ulimit umask wait") {
			return false
		}
	}

	s.setStatus(status)
	return true
}

// trapMayAnswer tells a trap that may block or reply from one that only cleans up.
func (s *shell) trapMayAnswer(action string) bool {
	if f, defined := s.functions[action]; defined && f.body.Cmd != nil {
		action = f.src.text[f.body.Pos().Offset():f.body.End().Offset()]
	}

	// A handler that is defined later, or that calls another, is not followed.
	callsMore := pattern.In(action, `^\w+$`) || slices.ContainsFunc(slices.Collect(maps.Keys(s.functions)),
		func(name string) bool { return strings.Contains(action, name) })
	return callsMore || !isKnown(action) && !strings.HasPrefix(action, "rm ") ||
		pattern.In(action, `exit [1-9]|=2\b|\{\\?"`)
}

func (s *shell) exitWith(words []word, sc scope) {
	if statuses := s.statuses(words); statuses != nil {
		s.exit(words[0].at, statuses, s.exited, sc)
		return
	}

	// A bare exit passes the last status on, and does so on purpose.
	s.now = slices.Clone(s.now)
	for i, r := range s.now {
		if r.status == inherited || r.status == failed {
			s.now[i].status = Computed
		}
	}
	s.leave(s.exited)
}

func (s *shell) returnWith(words []word) {
	before := s.now
	for _, status := range s.statuses(words) {
		s.now = withStatus(before, status)
		s.leave(s.returned)
	}
	s.leave(s.returned)
}

// statuses lists what exit or return may be given, or nothing if that is the last command's status.
func (s *shell) statuses(words []word) []int {
	if len(words) == 1 {
		return nil
	}

	values := []string{words[1].text}
	if node := words[1].node; node != nil {
		name := strings.Trim(s.src.text[node.Pos().Offset():node.End().Offset()], `"${}`)
		if name == "?" {
			return nil
		} else if known := s.vars[name]; len(known) > 1 {
			values = known
		}
	}
	return parseStatuses(values)
}

func parseStatuses(values []string) []int {
	var statuses []int
	for _, value := range values {
		status, err := strconv.Atoi(value)
		if err != nil {
			return []int{Computed}
		}
		statuses = append(statuses, status&0xff)
	}
	return statuses
}

func (s *shell) changeFolder(words []word, sc scope) {
	words = slices.DeleteFunc(words, func(w word) bool { return IsOneOf(w.text, "-- -P -L") })
	if len(words) < 2 || words[1].text == "-" {
		s.dir = Unknown
		return
	}

	if target := words[1]; target.text != "." {
		use := s.use(Folder, target, sc)
		s.dir = knownOr(use.Path(s.world.Project))
	}
}

func (s *shell) readInto(name string, args []string, sc scope) {
	value := Unknown
	if name != "let" && name != "unset" && name != "getopts" {
		s.ReadsInput = s.ReadsInput || sc.stdin == nil
	}
	// The payload is one line.
	if name == "read" && sc.stdin == nil && len(args) > 0 && len(args) <= 2 && (len(args) == 1 || args[0] == "-r") {
		value = payload
	}

	for _, arg := range args {
		if variable := pattern.Get(`^[A-Za-z_]\w*`).FindString(arg); variable != "" {
			s.set(variable, value, sc)
		}
	}
}

func (s *shell) setOptions(args []string) {
	on := true
	for _, arg := range args {
		switch {
		case arg == "--":
			s.args = []string{Unknown}
			return
		case arg == "pipefail":
			s.pipefail = on
		case arg == "errexit":
			s.errexit = on
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"):
			on = arg[0] == '-'
			if strings.Contains(arg, "e") {
				s.errexit = on
			}
		}
	}
}

func (s *shell) source(words []word, sc scope) {
	if words[0].text == "source" && words[0].node != nil {
		s.bashism(words[0].node, "source", "a dot")
	}
	if len(words) < 2 {
		return
	}

	file := s.use(Script, words[1], sc).Path(s.world.Project)
	s.setStatus(inherited)
	if strings.HasSuffix(words[1].text, "/bin/activate") {
		s.Exports = append(s.Exports, words[0].at)
		s.SetsUnseen = true
		s.ChangesPath = true
		return
	}

	// Start-up files and environments differ from one machine to the next.
	if !IsScript(file) || path.Base(file) == "nvm.sh" {
		s.sourcesUnseen()
		return
	}

	src, loaded := s.load(file)
	if !loaded {
		s.sourcesUnseen()
		return
	}

	outerSource := s.src
	outerReturns := s.returned
	s.src = src
	s.returned = new([]run)
	s.descend(func() {
		if err := s.read(sc); err != nil {
			s.skip(file, notShell(err))
			s.sourcesUnseen()
		}
	})

	s.now = join(s.now, *s.returned)
	s.src = outerSource
	s.returned = outerReturns
}

// sourcesUnseen notes that the shell runs code which may define anything.
func (t *tracer) sourcesUnseen() {
	t.Partial = true
	t.SetsUnseen = true
	t.ChangesPath = true
}

func notShell(err error) error { return errors.New("could not be read as shell (" + err.Error() + ")") }

package trace

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// isTest reports whether a command tests for something, such as a file or a program.
func isTest(name string) bool { return wordlist.Has("[ test command which type hash", name) }

// call reads a simple command: assignments alone, or a function, a builtin or a program.
func (s *shellReader) call(call *syntax.CallExpr, sc scope) {
	if len(call.Args) == 0 {
		if !strings.ContainsAny(s.src.of(call), "(`") {
			s.setStatus(0) // With x=$(cmd), the status is that of cmd instead.
		}
		s.assign(call.Assigns, sc)
		return
	}

	s.assign(call.Assigns, sc)
	inner := sc
	inner.fallback = sc.fallback || isTest(call.Args[0].Lit())
	words := s.words(call.Args, inner)
	if len(words) == 0 {
		return
	}

	// A path that is split at a space does no harm when it is only printed.
	if !wordlist.Has("echo printf", words[0].Text) {
		for _, arg := range call.Args {
			s.noteUnquoted(arg)
		}
	}

	if f, defined := s.functions[words[0].Text]; defined {
		s.callFunction(f, words, sc)
	} else if !s.builtin(words, sc) {
		s.external(words, sc)
	}
}

// callFunction reads a function's body with the call's arguments. The caller's variables are shared.
func (s *shellReader) callFunction(f function, words []Word, sc scope) {
	sc.incidental = sc.incidental || isLogger(words[0].Text)

	callee := *s
	callee.src = f.src
	callee.args = texts(words[1:])
	callee.inFunction = true
	s.descend(f.body, func() { callee.stmt(f.body, sc) })
	s.dir = callee.dir
}

// isLogger reports whether a function's name says that it logs or prints usage, as log_debug does.
func isLogger(name string) bool {
	return regex.Matches(name, `(?i)(^|_)(log|debug|dbg|trace|usage)`)
}

// builtin reads one of the shell's own commands, and reports whether it was one.
func (s *shellReader) builtin(words []Word, sc scope) bool {
	name, args := words[0].Text, texts(words[1:])
	status := 0

	switch name {
	case "exit":
		s.exit(words[0].Place, s.statuses(words), sc)
	case "return":
		s.returnWith(words)
	// The program replaces the shell, so nothing after it runs.
	case "exec":
		s.external(words, sc)
		s.leave(&s.exited)
	case ".", "source":
		s.source(words, sc)
		return true
	case "echo":
		s.print(words[0].Place, sc.stdout, echo(args, s.posix), sc)
	case "printf":
		s.printf(words, sc)
	case "pwd":
		s.print(words[0].Place, sc.stdout, cmp.Or(s.dir, Unknown)+"\n", sc)
	case "cd", "pushd", "popd":
		s.changeFolder(words, sc)
	case "read", "readarray", "mapfile", "getopts", "let", "unset":
		s.readInto(name, args, sc)
		status = inherited
	case "set":
		s.setOptions(args)
	case "shift":
		s.args = []string{Unknown} // The arguments that remain are not tracked.
	case "eval":
		s.noteUnreadCode()
		status = inherited
	case "trap":
		s.Partial = s.Partial || len(args) > 0 && s.trapMayAnswer(args[0])
	case "false":
		status = 1
	default:
		if isTest(name) {
			s.TestedFor = append(s.TestedFor, args...)
			s.printUnknown(words[0].Place, Unknown, sc)
			status = inherited
		} else if !wordlist.Has(": true alias break builtin continue disown kill shopt times ulimit umask wait", name) {
			return false
		}
	}

	s.setStatus(status)
	return true
}

// trapMayAnswer reports whether a trap's action may block or reply, and does not only clean up.
func (s *shellReader) trapMayAnswer(action string) bool {
	if f, defined := s.functions[action]; defined {
		action = f.src.of(f.body)
	}

	// A handler that is defined later, or that calls another, is not followed.
	callsMore := regex.Matches(action, `^\w+$`) || slices.ContainsFunc(slices.Collect(maps.Keys(s.functions)),
		func(name string) bool { return strings.Contains(action, name) })
	unreadable := !isKnown(action) && !strings.HasPrefix(action, "rm ")
	return callsMore || unreadable || regex.Matches(action, `exit [1-9]|=2\b|\{\\?"`)
}

// returnWith reads the return builtin. Without an argument, the paths keep the status that they have.
func (s *shellReader) returnWith(words []Word) {
	before := s.live
	for _, status := range s.statuses(words) {
		s.live = withStatus(before, status)
		s.leave(&s.returned)
	}
	s.leave(&s.returned)
}

// statuses lists the statuses that an exit or a return may be given. It returns nil if the status is that of the last
// command.
func (s *shellReader) statuses(words []Word) []int {
	if len(words) == 1 {
		return nil
	}

	name := strings.Trim(words[1].Written, `"${}`)
	if name == "?" {
		return nil
	}
	// With `exit $code`, each value that the variable may have is a possible status.
	if values := s.vars[name]; len(values) > 1 {
		return parseStatuses(values...)
	}
	return parseStatuses(words[1].Text)
}

// parseStatuses converts texts to exit statuses. If any text is not a number, the result is just [Computed].
func parseStatuses(values ...string) (statuses []int) {
	for _, value := range values {
		status, err := strconv.Atoi(value)
		if err != nil {
			return []int{Computed}
		}
		statuses = append(statuses, status&0xff)
	}
	return statuses
}

// changeFolder reads cd, pushd or popd.
func (s *shellReader) changeFolder(words []Word, sc scope) {
	words = slices.DeleteFunc(words, func(w Word) bool { return wordlist.Has("-- -P -L", w.Text) })
	if len(words) < 2 || words[1].Text == "-" {
		s.dir = Unknown
		return
	}

	if target := words[1]; target.Text != "." {
		s.dir = cmp.Or(s.addReference(Folder, target, sc), Unknown)
	}
}

// readInto reads a builtin that changes the variables that it names, such as read or unset.
func (s *shellReader) readInto(name string, args []string, sc scope) {
	value := Unknown
	if wordlist.Has("read readarray mapfile", name) {
		s.ReadsInput = s.ReadsInput || sc.stdin == nil
	}
	// The payload is one line, so `read input` and `read -r input` get all of it.
	oneVariable := len(args) == 1 || len(args) == 2 && args[0] == "-r"
	if name == "read" && sc.stdin == nil && oneVariable {
		value = payload
	}

	for _, arg := range args {
		if variable := regex.Get(`^[A-Za-z_]\w*`).FindString(arg); variable != "" {
			s.set(variable, value, sc)
		}
	}
}

// setOptions reads the arguments of set, or the options of a shell, for errexit and pipefail.
func (s *shellReader) setOptions(args []string) {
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
			// The e may be in a cluster, as in set -euo pipefail.
			if strings.Contains(arg, "e") {
				s.errexit = on
			}
		}
	}
}

// source reads `. file` or `source file`, whose code runs in the current shell.
func (s *shellReader) source(words []Word, sc scope) {
	if words[0].Text == "source" {
		s.noteBashism(words[0].Place, "source")
	}
	if len(words) < 2 {
		return
	}

	file := s.addReference(Script, words[1], sc)
	s.setStatus(inherited)
	// A Python virtual environment changes PATH and other variables, but neither prints nor exits.
	if strings.HasSuffix(words[1].Text, "/bin/activate") {
		s.Exports = append(s.Exports, words[0].Place)
		s.MaySetVariables = true
		s.ChangesPath = true
		return
	}

	// Start-up files and environments differ from one machine to the next.
	if !IsScript(file) || path.Base(file) == "nvm.sh" {
		s.noteUnreadCode()
		return
	}

	outer := s.src
	src, err := s.load(file)
	if err == nil {
		s.src = src
		s.descend(&src, func() { err = s.read(sc) })
		s.src = outer
	}
	if err != nil {
		s.skip(file, err)
		s.noteUnreadCode()
	}
}

// noteUnreadCode records that the shell runs code that was not read, and that may define anything.
func (t *tracer) noteUnreadCode() {
	t.Partial = true
	t.MaySetVariables = true
	t.ChangesPath = true
}

package trace

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// redirect returns the scope of a command after its redirections.
func (s *shellReader) redirect(redirects []*syntax.Redirect, sc scope) scope {
	for _, r := range redirects {
		s.noteUnquoted(r.Word)
		target := s.expand(r.Word, sc)
		if r.Op == syntax.RdrOut || r.Op == syntax.AppOut {
			s.addReference(Value, s.src.word(r.Word, target), sc)
		}

		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			sc.stdin = new(s.hereDocument(r, sc))
		case syntax.WordHdoc:
			s.noteBashism(s.at(r), "<<<")
			sc.stdin = new(target + "\n")
		case syntax.RdrIn, syntax.DplIn, syntax.RdrInOut:
			s.noteOpened(s.at(r), target, sc)
			// `</dev/stdin` and `<&0` leave the input as it is.
			if target != "/dev/stdin" && target != "0" {
				sc.stdin = new(Unknown)
			}
		case syntax.RdrAll, syntax.AppAll:
			sc.stdout = sinkFor(target, sc)
			sc.stderr = sc.stdout
		default:
			// `>&2` is read as `>/dev/fd/2`.
			if r.Op == syntax.DplOut {
				target = "/dev/fd/" + target
			}
			switch {
			case r.N == nil || r.N.Value == "1":
				sc.stdout = sinkFor(target, sc)
			case r.N.Value == "2":
				sc.stderr = sinkFor(target, sc)
			default:
				s.Partial = true // 3>&1 opens a way to the client that is not followed.
			}
		}
	}
	return sc
}

// sinkFor returns where output leads when it is redirected to the target file.
func sinkFor(target string, sc scope) sink {
	switch {
	case wordlist.Has("/dev/stdout /dev/fd/1", target):
		return sc.stdout
	case wordlist.Has("/dev/stderr /dev/fd/2", target):
		return sc.stderr
	case target == "/dev/tty":
		return sink{stream: Terminal}
	case target == "/dev/null":
		return sink{stream: Discarded}
	}
	return sink{stream: Captured}
}

// hereDocument returns the text of a here-document.
func (s *shellReader) hereDocument(r *syntax.Redirect, sc scope) string {
	switch delimiter := r.Word.Lit(); {
	case r.Hdoc == nil:
		return ""
	case delimiter == "" || strings.Contains(delimiter, `\`): // A quoted delimiter turns expansion off.
		return r.Hdoc.Lit()
	}
	return s.expandParts(r.Hdoc.Parts, documentEscapes, sc)
}

// echo returns what the echo builtin prints. If interprets is set, backslashes are escapes even without -e, as in dash.
func echo(args []string, interprets bool) string {
	end := "\n"
	for len(args) > 0 && wordlist.Has("-n -e -E -ne -en", args[0]) {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		interprets = interprets || strings.Contains(args[0], "e")
		args = args[1:]
	}

	text := strings.Join(args, " ")
	// Whether sh reads backslashes depends on the machine, so a reply is given the benefit of the doubt.
	if interprets && !strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = interpretEscapes(text)
	}
	return text + end
}

// printf reads the printf builtin. Only %s and %b keep their values, and any other verb prints [Unknown].
func (s *shellReader) printf(words []Word, sc scope) {
	options := getopt.Parse(texts(words[1:]), "+ -v=")
	// `printf -v name` assigns the text and prints nothing.
	if options.Has("-v") {
		s.set(options.Value("-v"), Unknown, sc)
		return
	}

	format, values := interpretEscapes(options.Operand(0)), options.After(1)
	text := regex.Get(`%[-+ #\d.]*[a-zA-Z%]`).ReplaceAllStringFunc(format, func(verb string) string {
		if verb == "%%" || len(values) == 0 {
			return strings.TrimSuffix(verb[1:], verb[len(verb)-1:])
		}

		value := values[0]
		values = values[1:]
		if verb != "%s" && verb != "%b" {
			return Unknown
		}
		return value
	})

	// Printf repeats its format for any values that are left, so those are printed too.
	s.print(words[0].Place, sc.stdout, strings.Join(append([]string{text}, values...), ""), sc)
}

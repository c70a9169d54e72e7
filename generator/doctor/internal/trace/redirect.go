package trace

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (s *shell) redirect(redirects []*syntax.Redirect, sc scope) scope {
	for _, r := range redirects {
		s.noteUnquoted(r.Word)
		target := s.expand(r.Word, sc)
		if r.Op == syntax.RdrOut || r.Op == syntax.AppOut {
			s.use(Value, word{text: target, at: s.at(r.Word), written: s.isWritten(r.Word)}, sc)
		}

		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			sc.stdin = new(s.hereDocument(r, sc))
		case syntax.WordHdoc:
			s.bashism(r, "<<<", "a pipe from printf")
			sc.stdin = new(target + "\n")
		case syntax.RdrIn, syntax.DplIn, syntax.RdrInOut:
			if target != "/dev/stdin" && target != "0" {
				sc.stdin = new(Unknown)
			}
		case syntax.RdrAll, syntax.AppAll:
			sc.stdout = sinkFor(target, sc)
			sc.stderr = sc.stdout
		default:
			if r.Op == syntax.DplOut {
				target = "/dev/fd/" + target
			}
			switch {
			case r.N == nil || r.N.Value == "1":
				sc.stdout = sinkFor(target, sc)
			case r.N.Value == "2":
				sc.stderr = sinkFor(target, sc)
			default:
				s.Partial = true // 3>&1 opens a way out that is not followed
			}
		}
	}
	return sc
}

func sinkFor(target string, sc scope) sink {
	switch {
	case IsOneOf(target, "/dev/stdout /dev/fd/1"):
		return sc.stdout
	case IsOneOf(target, "/dev/stderr /dev/fd/2"):
		return sc.stderr
	case target == "/dev/tty":
		return sink{stream: Terminal}
	case target == "/dev/null":
		return sink{stream: Nowhere}
	}
	return sink{stream: Kept}
}

func (s *shell) hereDocument(r *syntax.Redirect, sc scope) string {
	switch delimiter := r.Word.Lit(); {
	case r.Hdoc == nil:
		return ""
	case delimiter == "" || strings.Contains(delimiter, `\`): // quoted, so nothing is expanded
		return r.Hdoc.Lit()
	}
	return s.parts(r.Hdoc.Parts, "$`\\", sc)
}

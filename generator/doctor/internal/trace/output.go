package trace

import (
	"strings"

	"sentinela/generator/doctor/internal/pattern"
)

func echo(args []string, interprets bool) string {
	end := "\n"
	for len(args) > 0 && IsOneOf(args[0], "-n -e -E -ne -en") {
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

func (s *shell) printf(words []word, sc scope) {
	args := texts(words[1:])
	if len(args) > 1 && args[0] == "-v" {
		s.set(args[1], Unknown, sc)
		return
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}

	format, values := interpretEscapes(args[0]), args[1:]
	text := pattern.Get(`%[-+ #\d.]*[a-zA-Z%]`).ReplaceAllStringFunc(format, func(verb string) string {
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

	s.print(words[0].at, sc.stdout, strings.Join(append([]string{text}, values...), ""), sc)
}

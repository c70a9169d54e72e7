package trace

import (
	"strings"

	"sentinela/generator/doctor/internal/pattern"
)

// jq reads which fields a filter takes from the payload, and the object that it builds.
func (s *shell) jq(words []word, sc scope) {
	var operands []word
	readsInput := true
	reshapes := false
	for i := 1; i < len(words); i++ {
		switch arg := words[i].text; {
		case IsOneOf(arg, "--arg --argjson --slurpfile --rawfile"):
			i += 2
		case IsOneOf(arg, "--version --help -V -h"):
			readsInput = false
		case arg == "--indent":
			i++
		case strings.HasPrefix(arg, "--"):
			readsInput = readsInput && arg != "--null-input"
			reshapes = reshapes || IsOneOf(arg, "--slurp --raw-input --from-file --stream")
		case strings.HasPrefix(arg, "-"):
			readsInput = readsInput && !strings.Contains(arg, "n")
			reshapes = reshapes || strings.ContainsAny(arg, "sRf")
		default:
			operands = append(operands, words[i])
		}
	}

	filter := word{text: ".", at: words[0].at}
	if len(operands) > 0 {
		filter = operands[0]
	}

	input := Unknown
	if readsInput && len(operands) < 2 {
		input = strings.TrimSpace(s.readInput(words[0].at, sc))
	}
	if input == payload && !reshapes {
		s.jqFields(filter)
	}

	output := Unknown
	if tokens, err := tokenize(filter.text, jq); err == nil && len(tokens) == 1 && tokens[0].is("{") {
		output = (&program{tracer: s.tracer, lang: jq, visited: map[int]bool{}}).object(tokens[0], sc).text
	} else if filter.text == "." && !reshapes {
		output = input
	}

	s.print(words[0].at, sc.stdout, output+"\n", sc)
	s.setStatus(inherited)
}

// jqFields notes the paths up to the filter's first pipe. After it, a dot is no longer the payload.
func (s *shell) jqFields(filter word) {
	code := pattern.Get(`"(\\.|[^"\\])*"|#.*`).ReplaceAllString(filter.text, `""`)
	code, _, _ = strings.Cut(code, "|")
	if pattern.Get(`\w\(`).MatchString(strings.ReplaceAll(code, "select(", "(")) || strings.Contains(code, " = ") {
		return
	}

	paths := pattern.Get(`(?:^|[\s(,:/])\.([A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)*)`).FindAllStringSubmatch(code, -1)
	for _, match := range paths {
		s.Fields = append(s.Fields, Field{
			Place:    filter.at,
			Path:     strings.ReplaceAll(match[1], "?", ""),
			Fallback: len(paths) > 1 && strings.Contains(code, "//"),
		})
	}
}

package trace

import (
	"strings"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/internal/sys/wordlist"
)

// jq reads a call of jq: the fields that its filter takes from the payload, and the object that the filter builds.
func (s *shellReader) jq(words []word, sc scope) {
	var operands []word
	readsInput := true
	reshapes := false // An option such as --slurp changes what the filter's dot stands for.
	for i := 1; i < len(words); i++ {
		switch arg := words[i].text; {
		case wordlist.Has("--arg --argjson --slurpfile --rawfile", arg):
			i += 2
		case wordlist.Has("--version --help -V -h", arg):
			readsInput = false
		case arg == "--indent":
			i++
		case strings.HasPrefix(arg, "--"):
			readsInput = readsInput && arg != "--null-input"
			reshapes = reshapes || wordlist.Has("--slurp --raw-input --from-file --stream", arg)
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
	if len(operands) > 1 {
		s.noteOpened(operands[1].at, operands[1].text, sc)
	}
	// A second operand is a file, which jq reads instead of standard input.
	if readsInput && len(operands) < 2 {
		input = strings.TrimSpace(s.readInput(words[0].at, sc))
	}
	if input == payload && !reshapes {
		s.jqFields(filter)
	}

	output := Unknown
	if tokens, err := tokenize(filter.text, jq); err == nil && len(tokens) == 1 && tokens[0].is("{") {
		// A filter such as {decision: "block"} reads like a JavaScript object.
		output = (&programReader{tracer: s.tracer, lang: jq, visited: map[int]bool{}}).object(tokens[0], sc).text
	} else if filter.text == "." && !reshapes {
		output = input
	}

	s.print(words[0].at, sc.stdout, output+"\n", sc)
	s.setStatus(inherited)
}

// jqFields records the field paths up to the filter's first pipe. After the pipe, a dot is no longer the payload.
func (s *shellReader) jqFields(filter word) {
	// Strings and comments are blanked, since a dot or a bar in them means nothing.
	code := pattern.Get(`"(\\.|[^"\\])*"|#.*`).ReplaceAllString(filter.text, `""`)
	code, _, _ = strings.Cut(code, "|")
	// Inside a function such as map(.name) the dot is something else, and an assignment reads no field.
	if pattern.Matches(strings.ReplaceAll(code, "select(", "("), `\w\(`) || strings.Contains(code, " = ") {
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

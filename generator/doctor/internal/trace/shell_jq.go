package trace

import (
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// jq reads a call of jq: the fields that its filter takes from the payload, and the object that the filter builds.
func (s *shellReader) jq(words []Word, sc scope) {
	var operands []Word
	var flags []string
	for i := 1; i < len(words); i++ {
		switch arg := words[i].Text; {
		case wordlist.Has("--arg --argjson --slurpfile --rawfile", arg):
			i += 2
		case arg == "--indent":
			i++
		case strings.HasPrefix(arg, "-"):
			flags = append(flags, arg)
		default:
			operands = append(operands, words[i])
		}
	}

	options := getopt.Parse(flags, "")
	// These options change what the filter's dot stands for.
	reshapes := options.Has("-s", "--slurp", "-R", "--raw-input", "-f", "--from-file", "--stream")
	if len(operands) == 0 {
		operands = []Word{{Text: ".", Place: words[0].Place}}
	}
	filter := operands[0]

	input := Unknown
	// A second operand is a file, which jq reads instead of standard input.
	if len(operands) > 1 {
		s.noteOpened(operands[1].Place, operands[1].Text, sc)
	} else if !options.Has("-n", "--null-input", "-V", "--version", "-h", "--help") {
		input = strings.TrimSpace(s.readInput(words[0].Place, sc))
	}
	if input == payload && !reshapes {
		s.jqFields(filter)
	}

	output := Unknown
	if tokens, err := tokenize(filter.Text, jq); err == nil && len(tokens) == 1 && tokens[0].is("{") {
		// A filter such as {decision: "block"} reads like a JavaScript object.
		output = s.newProgram(source{}, jq).object(tokens[0], sc).text
	} else if filter.Text == "." && !reshapes {
		output = input
	}

	s.print(words[0].Place, sc.stdout, output+"\n", sc)
	s.setStatus(inherited)
}

// jqFields records the field paths up to the filter's first pipe. After the pipe, a dot is no longer the payload.
func (s *shellReader) jqFields(filter Word) {
	// Strings and comments are blanked, since a dot or a bar in them means nothing.
	code := regex.Get(`"(\\.|[^"\\])*"|#.*`).ReplaceAllString(filter.Text, `""`)
	code, _, _ = strings.Cut(code, "|")
	// Inside a function such as map(.name) the dot is something else, and an assignment reads no field.
	if regex.Matches(strings.ReplaceAll(code, "select(", "("), `\w\(`) || strings.Contains(code, " = ") {
		return
	}

	paths := regex.Get(`(?:^|[\s(,:/])\.([A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)*)`).FindAllStringSubmatch(code, -1)
	for _, match := range paths {
		s.Fields = append(s.Fields, Field{
			Place:    filter.Place,
			Path:     strings.ReplaceAll(match[1], "?", ""),
			Fallback: len(paths) > 1 && strings.Contains(code, "//"),
		})
	}
}

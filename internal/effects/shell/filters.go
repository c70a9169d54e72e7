package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/wordlist"
)

// filter models the programs that cut a name out of another program's output or test that output, and reports whether
// the command was modelled. That takes arguments and an input that are known.
func (w *walker) filter(c *Command) (Status, bool) {
	const longest = 64 << 10

	input, args := w.stdin.text, c.Args[1:]
	isGrep := c.Name == "grep" || c.Name == "egrep"
	hasModel := (isGrep || wordlist.Has("sed cut awk head tail tr", c.Name)) && Known(strings.Join(args, ""))
	if !hasModel || len(input) > longest && !w.maySearch() {
		return Unsure, false
	}

	// In grep -rl x . | grep -v test, the input is a list of files of which only some are known. Only grep can still
	// filter such a list.
	isPartial := !Known(input)
	filtersFileList := isGrep && w.searched
	if isPartial && !filtersFileList || !w.spend(20+len(input)/64) {
		return Unsure, false
	}

	out, modelled := filterLines(c.Name, args, Lines(input))
	if !modelled {
		return Unsure, false
	}

	isQuiet := isGrep && getopt.Parse(args, "-e=").Has("-q")
	if len(out) > 0 && !isQuiet {
		w.print(strings.Join(out, "\n") + "\n")
	}
	if isPartial {
		w.print(Unknown)
		return Unsure, true
	}
	return StatusOf(len(out) > 0 || !isGrep), true
}

// filterLines returns the lines that a program prints for lines of input, and reports whether its arguments are
// modelled. It may change the input's slice.
func filterLines(program string, args, lines []string) (out []string, modelled bool) {
	switch program {
	case "grep":
		return grep(getopt.Parse(args, "-e="), lines)
	case "egrep":
		return grep(getopt.Parse(append([]string{"-E"}, args...), "-e="), lines)
	case "sed":
		return sed(getopt.Parse(args, "-e="), lines)
	case "cut":
		return cut(getopt.Parse(args, "-d= -f= -c="), lines)
	case "awk":
		return awk(getopt.Parse(args, "-F="), lines)
	case "tr":
		return tr(getopt.Parse(args, "+"), lines)
	}

	// That leaves head and tail, whose arguments must be just -5, -n 5 or nothing.
	number, isOption := strings.CutPrefix(cmp.Or(strings.Join(args, ""), "-10"), "-")
	count, err := strconv.ParseUint(strings.TrimPrefix(number, "n"), 10, 16)
	kept := min(int(count), len(lines))
	if program == "tail" {
		lines = lines[len(lines)-kept:]
	}
	return lines[:kept], isOption && err == nil
}

// grep models a grep of the standard input that prints whole lines.
func grep(options getopt.Options, lines []string) ([]string, bool) {
	patterns, files := options.Scripts("-e")
	expr := grepPattern(patterns, options)
	if expr == nil || len(files) > 0 || !options.Only("-e -E -F -x -w -i -q -v -s") {
		return nil, false
	}

	inverted := options.Has("-v")
	return slices.DeleteFunc(lines, func(line string) bool { return expr.MatchString(line) == inverted }), true
}

// sed models a single substitution, s/a/b/ or s/a/b/g, whose replacement may start with \1.
func sed(options getopt.Options, lines []string) ([]string, bool) {
	scripts := append(options.Values("-e"), options.Operands...)
	isSubstitution := len(scripts) == 1 && len(scripts[0]) >= len("s///") && scripts[0][0] == 's'
	if !isSubstitution || !options.Only("-e -E -r") {
		return nil, false
	}

	// An escaped delimiter, as in s/a\/b/c/, is hidden while the script is split.
	const escapedDelimiter = "\x00"
	delimiter := scripts[0][1:2]
	parts := strings.Split(strings.ReplaceAll(scripts[0][2:], `\`+delimiter, escapedDelimiter), delimiter)
	if len(parts) != 3 {
		return nil, false
	}

	pattern, replacement, flags := parts[0], parts[1], parts[2]
	isPlain := len(replacement) <= 100 && !strings.ContainsAny(strings.TrimPrefix(replacement, `\1`), `\&$`)
	expr := posixRegexp(strings.ReplaceAll(pattern, escapedDelimiter, delimiter), options.Has("-E", "-r"))
	if expr == nil || !isPlain || strings.TrimPrefix(flags, "g") != "" {
		return nil, false
	}

	template := strings.NewReplacer(`\1`, "${1}", escapedDelimiter, delimiter).Replace(replacement)
	return lists.Map(lines, func(line string) string {
		first := expr.FindStringSubmatchIndex(line)
		if first == nil || flags == "g" {
			return expr.ReplaceAllString(line, template)
		}
		return string(expr.ExpandString([]byte(line[:first[0]]), template, line, first)) + line[first[1]:]
	}), true
}

// cut models the choice of one field or character, as in -f2, or of all from one onward, as in -c3-.
func cut(options getopt.Options, lines []string) ([]string, bool) {
	number, onward := strings.CutSuffix(options.Value("-f", "-c"), "-")
	position, err := strconv.Atoi(number)
	hasPosition := err == nil && position >= 1
	if !hasPosition || len(options.Operands) > 0 || !options.Only("-d -f -c") {
		return nil, false
	}

	delimiter := ""
	if options.Has("-f") {
		delimiter = cmp.Or(options.Value("-d"), "\t")
	}
	return lists.Map(lines, func(line string) string {
		fields := getopt.Options{Operands: strings.Split(line, delimiter)}
		switch {
		case !strings.Contains(line, delimiter):
			return line
		case onward:
			return strings.Join(fields.After(position-1), delimiter)
		}
		return fields.Operand(position - 1)
	}), true
}

// awk models {print $N} and {print $NF}.
func awk(options getopt.Options, lines []string) ([]string, bool) {
	if len(options.Operands) != 1 || !options.Only("-F") || len(options.Value("-F")) > 1 {
		return nil, false
	}

	field, isPrint := strings.CutPrefix(strings.ReplaceAll(options.Operand(0), " ", ""), "{print$")
	field = strings.TrimSuffix(field, "}")
	position, _ := strconv.Atoi(field)
	if !isPrint || position < 1 && field != "NF" {
		return nil, false
	}

	separator := strings.TrimSpace(options.Value("-F"))
	return lists.Map(lines, func(line string) string {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(line, separator)
		}
		return getopt.Options{Operands: fields}.Operand(cmp.Or(position, len(fields), 1) - 1)
	}), true
}

// tr models the deletion of characters, and their replacement one for one.
func tr(options getopt.Options, lines []string) ([]string, bool) {
	from, fromIsPlain := trSet(options.Operand(0))
	to, toIsPlain := trSet(options.Operand(1))
	setsFit := options.Has("-d") || len(from) == len(to)
	isPlain := options.Only("-d") && fromIsPlain && toIsPlain
	if !isPlain || !setsFit {
		return nil, false
	}

	var pairs []string
	replacements := getopt.Options{Operands: strings.Split(to, "")} // With -d there are none, and "" takes their place.
	for i := range len(from) {
		pairs = append(pairs, from[i:i+1], replacements.Operand(i))
	}
	return []string{strings.NewReplacer(pairs...).Replace(strings.Join(lines, "\n"))}, true
}

// trSet spells out the usual escapes and ranges in a set of characters, and reports whether no others are left.
func trSet(set string) (characters string, isPlain bool) {
	const upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	const lower = "abcdefghijklmnopqrstuvwxyz"
	characters = strings.NewReplacer(
		`\n`, "\n", `\r`, "\r", `\t`, "\t", "[:space:]", " \t\r\n",
		"[:upper:]", upper, "A-Z", upper, "[:lower:]", lower, "a-z", lower,
	).Replace(set)

	hasRange := len(characters) > 2 && strings.Contains(characters[1:len(characters)-1], "-")
	isSpecial := func(r rune) bool { return r == '\\' || r == '[' || r >= utf8.RuneSelf }
	return characters, !hasRange && !strings.ContainsFunc(characters, isSpecial)
}

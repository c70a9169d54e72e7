package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// filterModel imitates a program that filters text. It returns the lines of output for the given arguments and lines of
// input, and reports whether those arguments are modelled. It may change the input's slice.
type filterModel func(args, lines []string) (out []string, modelled bool)

// filterNamed returns the model of a program, or nil.
func filterNamed(name string) filterModel {
	switch name {
	case "grep", "egrep":
		return grep
	case "sed":
		return sed
	case "cut":
		return cut
	case "awk":
		return awk
	case "head":
		return head
	case "tail":
		return tail
	case "tr":
		return tr
	}
	return nil
}

// filter models the programs that cut a name out of another program's output or test that output, and reports whether
// the command was modelled.
func (w *walker) filter(c *Command) (Status, bool) {
	status, modelled := w.plainFilter(c)
	if !w.searched || !w.capturing || !wordlist.Has("grep egrep rg sed awk head tail sort uniq shuf tac perl", c.Name) {
		return status, modelled
	}

	// In find . | grep -P x, the pattern is not modelled, so any of the files may come out.
	w.stdout.candidates = w.stdin.candidates
	if !modelled && c.Name != "sort" && c.Name != "uniq" {
		w.stdout.candidates += w.stdin.text
	}
	return status, modelled
}

// plainFilter runs a program's [filterModel] over the standard input, if the arguments and the input are known.
func (w *walker) plainFilter(c *Command) (Status, bool) {
	const longest = 64 << 10

	model := filterNamed(c.Name)
	input := w.stdin.text
	args := c.Args[1:]
	hasModel := model != nil && Known(strings.Join(args, ""))
	if !hasModel || len(input) > longest && !w.maySearch() {
		return Unsure, false
	}

	// In grep -rl x . | grep -v test, the input is a list of files of which only some are known. Only grep can still
	// filter such a list.
	isGrep := strings.HasSuffix(c.Name, "grep")
	isPartial := !Known(input)
	filtersFileList := isGrep && w.searched
	if isPartial && !filtersFileList || !w.spend(20+len(input)/64) {
		return Unsure, false
	}

	if c.Name == "egrep" {
		args = append([]string{"-E"}, args...)
	}
	out, modelled := model(args, Lines(input))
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

// mapInPlace changes each line in place, and returns the same slice.
func mapInPlace(lines []string, change func(string) string) []string {
	for i, line := range lines {
		lines[i] = change(line)
	}
	return lines
}

// grep models a grep of the standard input that prints whole lines.
func grep(args, lines []string) ([]string, bool) {
	options := getopt.Parse(args, "-e=")
	patterns := append(options.Values("-e"), options.Operands...)
	readsInput := len(options.Operands) == 0 || len(patterns) == 1
	if len(patterns) == 0 || !readsInput || !options.Only("-e -E -F -x -w -i -q -v -s") {
		return nil, false
	}

	var expressions []*regexp.Regexp
	for _, pattern := range patterns {
		expr, valid := grepPattern(pattern, options)
		if !valid {
			return nil, false
		}
		expressions = append(expressions, expr)
	}

	inverted := options.Has("-v")
	return slices.DeleteFunc(lines, func(line string) bool {
		matches := func(expr *regexp.Regexp) bool { return expr.MatchString(line) }
		return slices.ContainsFunc(expressions, matches) == inverted
	}), true
}

// sed models a single substitution, s/a/b/ or s/a/b/g, whose replacement may start with \1.
func sed(args, lines []string) ([]string, bool) {
	options := getopt.Parse(args, "-e=")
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
	expr, valid := posixRegexp(strings.ReplaceAll(pattern, escapedDelimiter, delimiter), options.Has("-E", "-r"))
	if !valid || !isPlain || strings.TrimPrefix(flags, "g") != "" {
		return nil, false
	}

	template := strings.NewReplacer(`\1`, "${1}", escapedDelimiter, delimiter).Replace(replacement)
	return mapInPlace(lines, func(line string) string {
		first := expr.FindStringSubmatchIndex(line)
		if first == nil || flags == "g" {
			return expr.ReplaceAllString(line, template)
		}
		return string(expr.ExpandString([]byte(line[:first[0]]), template, line, first)) + line[first[1]:]
	}), true
}

// cut models the choice of one field or character, as in -f2, or of all from one onward, as in -c3-.
func cut(args, lines []string) ([]string, bool) {
	options := getopt.Parse(args, "-d= -f= -c=")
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
	return mapInPlace(lines, func(line string) string {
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
func awk(args, lines []string) ([]string, bool) {
	options := getopt.Parse(args, "-F=")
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
	return mapInPlace(lines, func(line string) string {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(line, separator)
		}
		return getopt.Options{Operands: fields}.Operand(cmp.Or(position, len(fields), 1) - 1)
	}), true
}

func head(args, lines []string) ([]string, bool) {
	count, valid := lineCount(args)
	return lines[:min(count, len(lines))], valid
}

func tail(args, lines []string) ([]string, bool) {
	count, valid := lineCount(args)
	return lines[max(len(lines)-count, 0):], valid
}

// lineCount reads the arguments of head or tail, and reports whether they are just -5, -n 5 or nothing.
func lineCount(args []string) (int, bool) {
	number, isOption := strings.CutPrefix(cmp.Or(strings.Join(args, ""), "-10"), "-")
	count, err := strconv.ParseUint(strings.TrimPrefix(number, "n"), 10, 16)
	return int(count), isOption && err == nil
}

// tr models the deletion of characters, and their replacement one for one.
func tr(args, lines []string) ([]string, bool) {
	options := getopt.Parse(args, "+")
	from, fromIsPlain := trSet(options.Operand(0))
	to, toIsPlain := trSet(options.Operand(1))
	deletes := options.Has("-d")
	setsFit := deletes || len(from) == len(to)
	isPlain := options.Only("-d") && fromIsPlain && toIsPlain
	if !isPlain || !setsFit {
		return nil, false
	}

	translate := func(r rune) rune {
		i := strings.IndexRune(from, r)
		switch {
		case i < 0:
			return r
		case deletes:
			return -1
		}
		return rune(to[i])
	}
	return []string{strings.Map(translate, strings.Join(lines, "\n"))}, true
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

package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// filterModel returns what a program makes of its arguments and lines of input, and whether that use of it is modelled.
func filterModel(name string) func(args, lines []string) ([]string, bool) {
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

// filter models the plain uses of the programs that cut a name out of another's output, or test it.
func (w *walker) filter(c *Command) (Status, bool) {
	const longest = 64 << 10
	model, input, args := filterModel(c.Name), w.stdin.text, c.Args[1:]
	if model == nil || len(input) > longest {
		return Unsure, false
	}
	known := Known(input + strings.Join(args, ""))
	if !known && (c.Name != "grep" || !c.ListsFiles()) || !w.spend(20+len(input)/64) {
		return Unsure, false
	}
	if c.Name == "egrep" {
		args = append([]string{"-E"}, args...)
	}
	lines := mapped(slices.Collect(strings.Lines(input)), func(line string) string { return strings.TrimSuffix(line, "\n") })
	lines, modelled := model(args, lines)
	if !modelled {
		return Unsure, false
	}
	isGrep := strings.HasSuffix(c.Name, "grep")
	if len(lines) > 0 && (!isGrep || !ParseOptions(args, "").Has("-q")) {
		w.print(strings.Join(lines, "\n") + "\n")
	}
	if !known { // a list of files, of which only some are known
		w.print(Unknown)
		return Unsure, true
	}
	return StatusOf(len(lines) > 0 || !isGrep), true
}

// posixRegexp compiles an extended or a basic expression. In a basic one, a backslash gives ( ) { } | + ? their meaning.
func posixRegexp(expr string, extended bool) (*regexp.Regexp, bool) {
	// Go reads these differently: most escaped letters, a line break, and an anchor in the middle of a basic expression.
	unlike := `\\[<>ac-rt-vx-zA-RT-VX-Z0-9]|\n`
	if !extended {
		unlike += `|[^|(\[\\]\^|[^\\]\$[^\\\]]`
	}
	if len(expr) > 200 || regexp.MustCompile(unlike).MatchString(expr) {
		return nil, false
	}
	if !extended {
		expr = regexp.MustCompile(`\\.|[(){}|+?]|^\^?\*`).ReplaceAllStringFunc(expr, func(token string) string {
			switch last := token[len(token)-1:]; {
			case token[0] != '\\':
				return token[:len(token)-1] + `\` + last
			case strings.ContainsAny(last, "(){}|+?"):
				return last
			}
			return token
		})
	}
	compiled, err := regexp.Compile(expr)
	if err == nil {
		compiled.Longest()
	}
	return compiled, err == nil
}

// grepPattern compiles the pattern that grep's options and first operand give.
func grepPattern(o Options) (*regexp.Regexp, bool) {
	expr, extended := o.Operand(0), o.Has("-E", "-F")
	if o.Has("-F") {
		expr = regexp.QuoteMeta(expr)
	}
	inner, valid := posixRegexp(expr, extended)
	if !valid {
		return nil, false
	}
	expr = inner.String()
	for _, form := range [][3]string{{"-x", "^(", ")$"}, {"-w", `(^|\W)(`, `)(\W|$)`}, {"-i", "(?i:", ")"}} {
		if o.Has(form[0]) {
			expr = form[1] + expr + form[2]
		}
	}
	return posixRegexp(expr, true)
}

func grep(args, lines []string) ([]string, bool) {
	o := ParseOptions(args, "")
	if len(o.Operands) != 1 || !o.Only("-E -F -x -w -i -q -v -s") {
		return nil, false
	}
	expr, valid := grepPattern(o)
	return slices.DeleteFunc(lines, func(line string) bool { return !valid || expr.MatchString(line) == o.Has("-v") }), valid
}

// sed models one substitution.
func sed(args, lines []string) ([]string, bool) {
	o := ParseOptions(args, "-e=")
	scripts := append(o.Values("-e"), o.Operands...)
	if len(scripts) != 1 || len(scripts[0]) < 4 || scripts[0][0] != 's' || !o.Only("-e -E -r") {
		return nil, false
	}
	delimiter := scripts[0][1:2]
	parts := strings.Split(strings.ReplaceAll(scripts[0][2:], `\`+delimiter, "\x00"), delimiter)
	if len(parts) != 3 || parts[2] != "" && parts[2] != "g" || len(parts[1]) > 100 ||
		strings.ContainsAny(strings.TrimPrefix(parts[1], `\1`), `\&$`) {
		return nil, false
	}
	expr, valid := posixRegexp(strings.ReplaceAll(parts[0], "\x00", delimiter), o.Has("-E", "-r"))
	if !valid {
		return nil, false
	}
	template := strings.NewReplacer(`\1`, "${1}", "\x00", delimiter).Replace(parts[1])
	return mapped(lines, func(line string) string {
		if at := expr.FindStringSubmatchIndex(line); at != nil && parts[2] == "" {
			return string(expr.ExpandString([]byte(line[:at[0]]), template, line, at)) + line[at[1]:]
		}
		return expr.ReplaceAllString(line, template)
	}), true
}

func mapped(lines []string, change func(string) string) []string {
	for i, line := range lines {
		lines[i] = change(line)
	}
	return lines
}

// cut models one field or character, or all from one on.
func cut(args, lines []string) ([]string, bool) {
	o := ParseOptions(args, "-d= -f= -c=")
	number, onward := strings.CutSuffix(o.Value("-f", "-c"), "-")
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || len(o.Operands) > 0 || !o.Only("-d -f -c") {
		return nil, false
	}
	delimiter := ""
	if o.Has("-f") {
		delimiter = cmp.Or(o.Value("-d"), "\t")
	}
	return mapped(lines, func(line string) string {
		switch fields := (Options{Operands: strings.Split(line, delimiter)}); {
		case !strings.Contains(line, delimiter):
			return line
		case onward:
			return strings.Join(fields.After(n-1), delimiter)
		default:
			return fields.Operand(n - 1)
		}
	}), true
}

// awk models {print $N} and {print $NF}.
func awk(args, lines []string) ([]string, bool) {
	o := ParseOptions(args, "-F=")
	field := strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(o.Operand(0), " ", ""), "{print$"), "}")
	n, _ := strconv.Atoi(field)
	if n < 1 && field != "NF" || len(o.Operands) != 1 || !o.Only("-F") || len(o.Value("-F")) > 1 {
		return nil, false
	}
	return mapped(lines, func(line string) string {
		fields := strings.Fields(line)
		if separator := strings.TrimSpace(o.Value("-F")); separator != "" {
			fields = strings.Split(line, separator)
		}
		return Options{Operands: fields}.Operand(cmp.Or(n, len(fields), 1) - 1)
	}), true
}

func head(args, lines []string) ([]string, bool) {
	n, valid := lineCount(args)
	return lines[:min(n, len(lines))], valid
}

func tail(args, lines []string) ([]string, bool) {
	n, valid := lineCount(args)
	return lines[max(len(lines)-n, 0):], valid
}

func lineCount(args []string) (int, bool) {
	option := cmp.Or(strings.Join(args, ""), "-10")
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimPrefix(option, "-"), "n"), 10, 16)
	return int(n), err == nil && option[0] == '-'
}

// tr models the deletion of characters, and their replacement one for one.
func tr(args, lines []string) ([]string, bool) {
	o := ParseOptions(args, "+")
	spell := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", "[:space:]", " \t\r\n", "[:upper:]", upperCase, "A-Z", upperCase,
		"[:lower:]", strings.ToLower(upperCase), "a-z", strings.ToLower(upperCase)).Replace
	from, to := spell(o.Operand(0)), spell(o.Operand(1))
	if !o.Only("-d") || !o.Has("-d") && len(from) != len(to) || regexp.MustCompile(`.-.|[\\\[]|[^\x00-\x7f]`).MatchString(from+"\n"+to) {
		return nil, false
	}
	return []string{strings.Map(func(r rune) rune {
		switch i := strings.IndexRune(from, r); {
		case i < 0:
			return r
		case o.Has("-d"):
			return -1
		default:
			return rune(to[i])
		}
	}, strings.Join(lines, "\n"))}, true
}

const upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

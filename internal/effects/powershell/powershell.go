// Package powershell lets the shell analysis read PowerShell, by translating it into bash.
//
// The translation is only analysed and never run, so it has to keep just what the guards judge: which programs start,
// with which arguments, and which files the common cmdlets touch. For example, Remove-Item build becomes rm -r build.
// Control flow is dropped, and a value that cannot be translated becomes [shell.Unknown]. The parser accepts any text.
package powershell

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/shellwords"
)

// ToBash rewrites ordinary PowerShell as bash for [shell.Walk]: commands, strings, variables, subexpressions and
// the common file cmdlets. Every block is taken to run.
func ToBash(text string) string {
	p := parser{rest: strings.NewReplacer("`\r\n", " ", "`\n", " ").Replace(text)}
	return p.statements(0)
}

// maxDepth limits subexpressions inside one another.
const maxDepth = 32

// These markers stand for operators in a list of words. No value can equal one, since such a value would be quoted.
const (
	redirection = ">"
	comma       = "<comma>"
)

// parser holds the text that is yet to be read.
type parser struct{ rest string }

// take consumes the first of the prefixes that the text starts with, and reports whether there was one.
func (p *parser) take(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(p.rest, prefix); found {
			p.rest = rest
			return true
		}
	}
	return false
}

// next consumes one character, which is "" at the end of the text.
func (p *parser) next() (character string) {
	_, size := utf8.DecodeRuneInString(p.rest)
	character, p.rest = p.rest[:size], p.rest[size:]
	return character
}

// until consumes text up to and including end, and returns the text before end.
func (p *parser) until(end string) (text string) {
	text, p.rest, _ = strings.Cut(p.rest, end)
	return text
}

// statements translates statements up to a closing parenthesis or the end of the text.
func (p *parser) statements(depth int) string {
	var out strings.Builder
	var words []string
	isPiped := false
	end := func(separator string) {
		out.WriteString(bashCommand(words, isPiped) + separator)
		words = nil
		isPiped = separator == " | "
	}

	for len(p.rest) > 0 && !p.take(")") {
		switch {
		case p.take("&&"):
			end(" && ")
		case p.take("||"):
			end(" || ")
		case p.take("|"):
			end(" | ")
		case p.take("<#"):
			p.until("#>")
		case p.take("#"):
			p.until("\n")
			end("\n")
		case isPiped && len(words) == 0 && p.take("\n"): // The pipeline goes on in the next line.
		case p.take(";", "\n", "{", "}"):
			end("\n")
		case p.take("2>&1", "*>&1", "&"): // Neither joining streams nor the call operator changes what runs.
		case p.take(","):
			words = append(words, comma)
		case p.take(">>", ">", "2>", "*>"):
			words = append(words, redirection)
		case p.atWordEnd(): // Only a space is left.
			p.next()
		default:
			words = append(words, p.word(depth, len(words) == 0))
		}
	}

	end("\n")
	return out.String()
}

// wordBuilder puts together one word of bash from literal text and expansions.
type wordBuilder struct{ bash, literal strings.Builder }

// addBash quotes the literal text so far, and then adds text that is already bash.
func (w *wordBuilder) addBash(bash string) {
	if w.literal.Len() > 0 {
		w.bash.WriteString(shellwords.Quote(w.literal.String()))
		w.literal.Reset()
	}
	w.bash.WriteString(bash)
}

func (w *wordBuilder) String() string {
	w.addBash("")
	return cmp.Or(w.bash.String(), "''")
}

func (p *parser) atWordEnd() bool {
	r, _ := utf8.DecodeRuneInString(p.rest)
	return unicode.IsSpace(r) || strings.ContainsRune(";|&{}),>", r)
}

// word translates one argument. The first word of a statement may instead be the start of an assignment, and is then
// returned as "name=".
func (p *parser) word(depth int, isFirst bool) string {
	var w wordBuilder
	for quoted := false; len(p.rest) > 0 && (quoted || !p.atWordEnd()); {
		switch {
		case !quoted && p.take("@'"):
			w.literal.WriteString(p.until("\n'@"))
		case !quoted && p.take(`@"`):
			w.literal.WriteString(p.until("\n\"@"))
		case !quoted && p.take("'"):
			w.literal.WriteString(p.until("'"))
		case p.take(`"`):
			quoted = !quoted
		case p.take("`"):
			w.literal.WriteString(p.next())
		case depth < maxDepth && (p.take("$(") || !quoted && p.take("(")):
			w.addBash(`"$( ` + p.statements(depth+1) + `)"`)
			w.addBash(p.member(quoted))
		case p.take("$"):
			name := p.variableName()
			if isFirst && w.bash.Len() == 0 && p.takeEquals() {
				return name + "="
			}
			w.addBash(`"${` + name + `}"` + p.member(quoted))
		case !quoted && p.take(`~\`, "~/"):
			w.addBash("~/")
		case !quoted && (p.rest[0] == '*' || p.rest[0] == '~'):
			w.addBash(p.next())
		case p.take(`\`): // A backslash separates folders, and escapes nothing.
			w.literal.WriteByte('/')
		default:
			w.literal.WriteString(p.next())
		}
	}
	return w.String()
}

// takeEquals consumes the "=" of an assignment, with the spaces before it, and reports whether there was one.
func (p *parser) takeEquals() bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(p.rest, " "), "=")
	if found {
		p.rest = rest
	}
	return found
}

// member consumes a member access after a value, and returns what the access adds to the value: nothing for .Trim(),
// and [shell.Unknown] for any other, such as .Name.
func (p *parser) member(quoted bool) string {
	if quoted || p.take(".Trim()", ".trim()") || !p.take(".") {
		return ""
	}
	p.variableName()
	return shell.Unknown
}

// variableName reads what follows a "$", and returns the name of the variable in bash.
func (p *parser) variableName() string {
	isBraced := p.take("{")
	isExported := p.take("env:", "Env:", "ENV:")

	rest := strings.TrimLeftFunc(p.rest, isNameRune)
	name := strings.ToUpper(strings.TrimSuffix(p.rest, rest))
	p.rest = rest
	if isBraced {
		p.until("}")
	}

	isValidInBash := name != "" && name[0] > '9'
	switch {
	case isExported && name == "USERPROFILE":
		return "HOME"
	case isExported && isValidInBash, name == "HOME", name == "PWD":
		return name
	default:
		return "ps_" + name // PowerShell's own variables ignore case, and are apart from the environment.
	}
}

func isNameRune(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_')
}

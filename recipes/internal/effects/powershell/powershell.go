// Package powershell lets the shell analysis read PowerShell.
package powershell

import (
	"slices"
	"strings"
	"unicode"

	"sentinela/recipes/internal/effects/shell"
)

// ToBash rewrites ordinary PowerShell as bash for [shell.Walk]: commands, strings, variables, subexpressions and
// the common file cmdlets. Every block is taken to run.
func ToBash(text string) string {
	p := powerShell{rest: []rune(strings.NewReplacer("`\r\n", " ", "`\n", " ").Replace(text))}
	return p.statements(0)
}

const maxDepth = 32 // of subexpressions

type powerShell struct{ rest []rune }

func (p *powerShell) take(prefix string) bool {
	if len(p.rest) < len(prefix) || string(p.rest[:len(prefix)]) != prefix {
		return false
	}
	p.rest = p.rest[len(prefix):]
	return true
}

func (p *powerShell) next() rune {
	r := p.rest[0]
	p.rest = p.rest[1:]
	return r
}

// until consumes text up to and including end.
func (p *powerShell) until(end string) string {
	var text strings.Builder
	for len(p.rest) > 0 && !p.take(end) {
		text.WriteRune(p.next())
	}
	return text.String()
}

// statements reads up to a closing parenthesis or the end.
func (p *powerShell) statements(depth int) string {
	var out strings.Builder
	var words []string
	end := func(separator string) {
		out.WriteString(bashCommand(words) + separator)
		words = nil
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
		case p.take(";"), p.take("\n"), p.take("{"), p.take("}"):
			end("\n")
		case p.take("2>&1"), p.take("*>&1"), p.take("&"), p.take(","):
		case p.take(">>"), p.take(">"), p.take("2>"), p.take("*>"):
			words = append(words, ">")
		case unicode.IsSpace(p.rest[0]):
			p.next()
		default:
			words = append(words, p.word(depth, len(words) == 0))
		}
	}
	end("\n")
	return out.String()
}

func (p *powerShell) word(depth int, first bool) string {
	var out, literal strings.Builder
	add := func(bash string) {
		if literal.Len() > 0 {
			out.WriteString(shell.Quote(literal.String()))
			literal.Reset()
		}
		out.WriteString(bash)
	}
	for quoted := false; len(p.rest) > 0 && (quoted || !unicode.IsSpace(p.rest[0]) && !strings.ContainsRune(";|&{}),>", p.rest[0])); {
		switch {
		case !quoted && p.take("@'"):
			literal.WriteString(p.until("\n'@"))
		case !quoted && p.take(`@"`):
			literal.WriteString(p.until("\n\"@"))
		case !quoted && p.take("'"):
			literal.WriteString(p.until("'"))
		case p.take(`"`):
			quoted = !quoted
		case p.take("`") && len(p.rest) > 0:
			literal.WriteRune(p.next())
		case len(p.rest) == 0:
		case depth < maxDepth && (p.take("$(") || !quoted && p.take("(")):
			add(`"$( ` + p.statements(depth+1) + `)"`)
			add(p.member(quoted))
		case p.take("$"):
			name := p.variableName()
			if rest := strings.TrimLeft(string(p.rest[:min(len(p.rest), 8)]), " "); first && out.Len() == 0 &&
				strings.HasPrefix(rest, "=") {
				p.until("=")
				return name + "="
			}
			add(`"${` + name + `}"` + p.member(quoted))
		case !quoted && (p.rest[0] == '*' || p.rest[0] == '~'):
			add(string(p.next()))
		case p.take(`\`):
			literal.WriteByte('/')
		default:
			literal.WriteRune(p.next())
		}
	}
	add("")
	if out.Len() == 0 {
		return "''"
	}
	return out.String()
}

// member reads what follows a value, such as .Trim() or .Name, and returns what that adds to it.
func (p *powerShell) member(quoted bool) string {
	if quoted || p.take(".Trim()") || p.take(".trim()") || !p.take(".") {
		return ""
	}
	p.variableName()
	return shell.Unknown
}

func (p *powerShell) variableName() string {
	braced := p.take("{")
	exported := p.take("env:") || p.take("Env:")
	var name strings.Builder
	for len(p.rest) > 0 && p.rest[0] < unicode.MaxASCII && (unicode.IsLetter(p.rest[0]) || unicode.IsDigit(p.rest[0]) || p.rest[0] == '_') {
		name.WriteRune(p.next())
	}
	if braced {
		p.until("}")
	}
	switch upper := strings.ToUpper(name.String()); {
	case exported && upper != "" && upper[0] > '9', upper == "HOME", upper == "PWD":
		return upper
	default:
		return "ps_" + upper // PowerShell's own variables ignore case, and are not the environment's
	}
}

func bashCommand(words []string) string {
	switch {
	case len(words) == 0:
		return ":"
	case len(words) == 2 && strings.HasSuffix(words[0], "="):
		return "export " + words[0] + words[1]
	case strings.HasSuffix(words[0], "="):
		return "export " + words[0] + `"$( ` + bashCommand(words[1:]) + "\n)\""
	case words[len(words)-1] == ">":
		words = append(words, "/dev/null")
	}
	name, args := strings.ToLower(words[0]), words[1:]
	program, isCmdlet := map[string]string{
		"set-location": "cd", "sl": "cd", "chdir": "cd", "cd": "cd", "push-location": "pushd", "pop-location": "popd",
		"remove-item": "rm -r", "del": "rm -r", "ri": "rm -r", "rm": "rm -r", "rmdir": "rm -r", "clear-content": "tee", "new-item": "tee", "ni": "tee",
		"set-content": "tee", "add-content": "tee", "ac": "tee", "out-file": "tee", "tee-object": "tee",
		"copy-item": "cp -r", "copy": "cp -r", "move-item": "mv", "move": "mv", "rename-item": "mv", "ren": "mv",
		"get-content": "cat", "gc": "cat", "type": "cat", "write-output": "echo", "write-host": "echo",
		"test-path": "test -e", "get-item": "ls", "get-childitem": "ls", "gci": "ls", "dir": "ls", "join-path": "printf %s/%s",
		"start-process": "command", "invoke-expression": "eval", "iex": "eval",
	}[name]
	switch {
	case slices.Contains([]string{"git", "git.exe"}, name):
		program = "git"
	case slices.Contains([]string{"exit", "return", "break", "continue"}, name):
		return ":" // its block may not run
	case !isCmdlet:
		program = words[0]
	case slices.ContainsFunc(args, func(arg string) bool {
		return slices.Contains([]string{"-whatif", "-filter", "-include"}, strings.ToLower(arg))
	}):
		return "unknown-cmdlet" // it changes nothing, or only some of the files that it is given
	default:
		args = cmdletOperands(args)
		if program == "tee" && len(args) > 1 {
			args = args[:1]
		}
	}
	return program + " " + strings.Join(args, " ")
}

// cmdletOperands drops a cmdlet's parameter names, and the values of those that name no file. A destination goes last.
func cmdletOperands(args []string) (operands []string) {
	var destination []string
	for i := 0; i < len(args); i++ {
		switch name, attached, _ := strings.Cut(args[i], ":"); strings.ToLower(name) {
		case "-value", "-encoding", "-itemtype", "-erroraction", "-inputobject", "-exclude":
			if attached == "" {
				i++
			}
		case "-destination", "-newname":
			destination = args[i+1 : min(i+2, len(args))]
			i++
		case "-path", "-literalpath", "-filepath":
			operands = append(operands, strings.Fields(attached)...)
		default:
			if !strings.HasPrefix(name, "-") {
				operands = append(operands, args[i])
			}
		}
	}
	return append(operands, destination...)
}

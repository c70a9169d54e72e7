package permission

import (
	"path"
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
)

// maxWrappers bounds the layers that are peeled off one command.
const maxWrappers = 16

// wrapper is a program that the client knows to run the rest of its arguments.
type wrapper struct {
	options  string // those that take a value
	operands int    // that stand before the command
	// harmless is set if allow rules, too, see through it.
	harmless bool
}

func wrapperNamed(name string) (w wrapper, isWrapper bool) {
	switch name {
	case "timeout":
		return wrapper{options: "-k= --kill-after= -s= --signal=", operands: 1, harmless: true}, true
	case "time", "nice", "nohup", "stdbuf", "command", "builtin", "noglob":
		return wrapper{options: "-n= --adjustment= -i= -o= -e=", harmless: true}, true
	case "sudo", "doas":
		return wrapper{options: "-u= --user= -g= --group= -p= -D="}, true
	case "env":
		return wrapper{options: "-u= --unset= -C= --chdir="}, true
	case "xargs":
		return wrapper{options: "-a= -d= -E= -I= -L= -n= -P= -s="}, true
	case "exec", "watch", "setsid", "ionice", "strace":
		return wrapper{options: "-a= -n= --interval= -c= -e= -o="}, true
	case "flock", "taskset":
		return wrapper{options: "-w= --timeout=", operands: 1}, true
	}
	return wrapper{}, false
}

// unwrap returns the command that a wrapper runs, or nil.
func unwrap(words []word) (w wrapper, inner []word) {
	name := path.Base(words[0].value)
	w, isWrapper := wrapperNamed(name)
	if !isWrapper {
		return w, nil
	}

	options := getopt.Parse(values(words[1:]), "+ "+w.options)
	if name == "command" && options.Has("-v", "-V") {
		return w, nil
	}

	inner = words[len(words)-len(options.After(w.operands)):]
	w.harmless = w.harmless && name == words[0].value
	for len(inner) > 0 && strings.Contains(inner[0].value, "=") && !strings.Contains(inner[0].value, " ") {
		inner = inner[1:]
		w.harmless = false
	}
	return w, inner
}

func values(words []word) (all []string) {
	for _, w := range words {
		all = append(all, w.value)
	}
	return all
}

func spell(words []word) string {
	var texts []string
	for _, w := range words {
		texts = append(texts, w.text)
	}
	return strings.Join(texts, " ")
}

// forms lists the texts that a deny or ask rule may match: the command inside each of its wrappers, as written, without
// quotes, without the program's folder, and without the words that may turn out empty.
func (c command) forms() []string {
	forms := []string{c.text}
	words := c.words
	for depth := 0; len(words) > 0 && depth < maxWrappers; depth++ {
		args := values(words)
		forms = append(forms, spell(words), strings.Join(args, " "))

		args[0] = path.Base(args[0])
		certain := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return !w.known || w.value == "" })
		forms = append(forms, strings.Join(args, " "), strings.Join(values(certain), " "))

		_, words = unwrap(words)
	}
	return forms
}

// plainForms lists the texts that an allow rule may match. That sees through far less than a deny rule does.
func (c command) plainForms() []string {
	forms := []string{c.text}
	if !c.harmlessEnvironment() {
		return forms
	}

	words := c.words
	for depth := 0; len(words) > 0 && depth < maxWrappers; depth++ {
		if len(c.assignments) > 0 || depth > 0 || words[0].text != words[0].value {
			forms = append(forms, strings.TrimSpace(words[0].value+" "+spell(words[1:])))
		}

		w, inner := unwrap(words)
		if !w.harmless {
			break
		}
		words = inner
	}
	return forms
}

func (c command) harmlessEnvironment() bool {
	const names = `NODE_ENV CI GOOS GOARCH CGO_ENABLED GO111MODULE GOEXPERIMENT RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED
		PYTHONDONTWRITEBYTECODE PYTEST_DEBUG PYTEST_DISABLE_PLUGIN_AUTOLOAD LANG LANGUAGE LC_ALL LC_CTYPE
		LC_TIME CHARSET TERM COLORTERM NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE TZ LS_COLORS LSCOLORS
		GREP_COLOR GREP_COLORS GCC_COLORS TIME_STYLE BLOCK_SIZE BLOCKSIZE COLUMNS LINES DEBIAN_FRONTEND
		GIT_TERMINAL_PROMPT`

	return !slices.ContainsFunc(c.assignments, func(assignment word) bool {
		return !slices.Contains(strings.Fields(names), assignment.value) || strings.ContainsAny(assignment.text, "$` ")
	})
}

// program returns the arguments of the command inside any harmless wrappers and env.
func (c command) program() []string {
	words := c.words
	for range maxWrappers {
		w, inner := unwrap(words)
		if len(inner) == 0 || !w.harmless && words[0].value != "env" {
			break
		}
		words = inner
	}
	return values(words)
}

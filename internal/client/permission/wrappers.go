package permission

import (
	"path"
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/wordlist"
)

// maxWrappers bounds the layers that are peeled off one command.
const maxWrappers = 16

// wrapper is a program that the client knows to run the rest of its arguments.
type wrapper struct {
	options  string // The options that take a value, in the notation of package getopt.
	operands int    // How many operands come before the command, such as the duration of timeout.
	// harmless is set if allow rules see through the wrapper, as deny and ask rules always do.
	harmless bool
}

// wrapperNamed mirrors the client's own table of wrappers, gaps included. It is therefore kept apart from the table
// with which the guards find out what a command really runs.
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

// layers lists the command's words, and then those inside each wrapper: `npm test` for `timeout 5 npm test`. It always
// sees through a harmless wrapper, and through another if seesThrough accepts the wrapper's first word.
func (c command) layers(seesThrough func(program string) bool) (all [][]word) {
	for words := c.words; len(words) > 0 && len(all) <= maxWrappers; {
		all = append(all, words)
		program := words[0].value
		w, isWrapper := wrapperNamed(path.Base(program))
		if !isWrapper {
			break
		}

		options := getopt.Parse(values(words[1:]), "+ "+w.options)
		words = words[len(words)-len(options.After(w.operands)):]
		// A wrapper is not harmless if it is named by a path, or sets variables.
		harmless := w.harmless && !strings.Contains(program, "/")
		for len(words) > 0 && strings.Contains(words[0].value, "=") && !strings.Contains(words[0].value, " ") {
			words = words[1:]
			harmless = false
		}

		onlyLooksUp := path.Base(program) == "command" && options.Has("-v", "-V")
		if onlyLooksUp || !harmless && !seesThrough(program) {
			break
		}
	}
	return all
}

// values returns the words without their quotes.
func values(words []word) []string {
	return lists.Map(words, func(w word) string { return w.value })
}

// asWritten joins the words with their quotes left in.
func asWritten(words []word) string {
	return strings.Join(lists.Map(words, func(w word) string { return w.text }), " ")
}

// denyForms lists the texts that a deny or ask rule may match. For the command and for the command inside each of its
// wrappers, these are: as written, without quotes, without the program's folder, and without the words that may turn
// out empty. So Bash(rm *) catches `sudo /bin/rm "x"`.
func (c command) denyForms() []string {
	forms := []string{c.text}
	for _, words := range c.layers(func(string) bool { return true }) {
		args := values(words)
		forms = append(forms, asWritten(words), strings.Join(args, " "))

		args[0] = path.Base(args[0])
		certain := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return !w.known || w.value == "" })
		forms = append(forms, strings.Join(args, " "), strings.Join(values(certain), " "))
	}
	return forms
}

// allowForms lists the texts that an allow rule may match. Allow rules see only through harmless wrappers, harmless
// variables and quotes around the program's name.
func (c command) allowForms() []string {
	forms := []string{c.text}
	for depth, words := range c.layers(func(string) bool { return false }) {
		differs := len(c.assignments) > 0 || depth > 0 || words[0].text != words[0].value
		if differs && c.harmlessEnvironment() {
			forms = append(forms, strings.TrimSpace(words[0].value+" "+asWritten(words[1:])))
		}
	}
	return forms
}

// harmlessEnvironment reports whether the command sets only variables that the client trusts, to plain values.
func (c command) harmlessEnvironment() bool {
	const names = `NODE_ENV CI GOOS GOARCH CGO_ENABLED GO111MODULE GOEXPERIMENT RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED
		PYTHONDONTWRITEBYTECODE PYTEST_DEBUG PYTEST_DISABLE_PLUGIN_AUTOLOAD LANG LANGUAGE LC_ALL LC_CTYPE
		LC_TIME CHARSET TERM COLORTERM NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE TZ LS_COLORS LSCOLORS
		GREP_COLOR GREP_COLORS GCC_COLORS TIME_STYLE BLOCK_SIZE BLOCKSIZE COLUMNS LINES DEBIAN_FRONTEND
		GIT_TERMINAL_PROMPT`

	return !slices.ContainsFunc(c.assignments, func(assignment word) bool {
		return !wordlist.Has(names, assignment.value) || strings.ContainsAny(assignment.text, "$` ")
	})
}

// program returns the arguments of the command inside any harmless wrappers and env.
func (c command) program() []string {
	layers := c.layers(func(program string) bool { return program == "env" })
	return values(layers[len(layers)-1])
}

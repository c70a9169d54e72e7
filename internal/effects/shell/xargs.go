package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/lists"
)

// xargs runs the command of xargs on the items of the standard input: once for each item if there is a placeholder, as
// with -I {}, and otherwise with as many items appended as -n allows.
func (w *walker) xargs(options getopt.Options) Status {
	command := options.Operands
	if len(command) == 0 {
		command = []string{"echo"}
	}

	placeholder := cmp.Or(options.Value("-I"), options.Value("--replace"))
	if placeholder == "" && options.Has("-i", "--replace") {
		placeholder = "{}"
	}

	items := xargsItems(w.stdin.text, options, placeholder != "")
	if placeholder != "" {
		for _, item := range items {
			w.execInSubshell(replaced(command, placeholder, item))
		}
		return Likely
	}
	if len(items) == 0 && !options.Has("-r", "--no-run-if-empty") {
		return w.execInSubshell(command)
	}

	size, err := strconv.Atoi(options.Value("-n", "--max-args", "-L"))
	if err != nil || size < 1 {
		size = max(len(items), 1)
	}
	for batch := range slices.Chunk(items, size) {
		w.execInSubshell(slices.Concat(command, batch))
	}
	return Likely
}

// xargsItems splits the input into items. Lists are modelled with line breaks, so -0 reads lines too.
func xargsItems(input string, options getopt.Options, byLine bool) []string {
	delimiter := options.Value("-d", "--delimiter")
	if options.Has("-a", "--arg-file", "-E") || !slices.Contains([]string{"", "\n", `\n`}, delimiter) {
		return []string{Unknown}
	}

	input = strings.ReplaceAll(input, "\x00", "\n")
	if byLine || delimiter != "" || options.Has("-0", "--null") {
		return strings.FieldsFunc(input, func(r rune) bool { return r == '\n' })
	}
	return strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(input))
}

// replaced returns args with value in the place of each placeholder.
func replaced(args []string, placeholder, value string) []string {
	return lists.Map(args, func(arg string) string {
		if strings.Count(arg, placeholder)*len(value) >= maxText {
			return Unknown
		}
		return strings.ReplaceAll(arg, placeholder, value)
	})
}

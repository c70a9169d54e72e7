package powershell

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// lister is the program that stands for Get-ChildItem.
const lister = "find"

// SpellingVariable is set for the program that stands for a cmdlet. It holds the cmdlet's own words, so that a rule
// about rmdir or Remove-Item can tell them from the rm that they become.
const SpellingVariable = "ps_spelling"

// ProgramFor returns the program that stands for a cmdlet or its alias, or "".
func ProgramFor(cmdlet string) string {
	program, _, _ := strings.Cut(bashEquivalent(strings.ToLower(cmdlet)), " ")
	return program
}

// spelling returns the assignment of [SpellingVariable]. It leaves out operators and the words that are not literal.
func spelling(words []string) string {
	literal := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word == comma || word == redirection || strings.Contains(word, `"$`)
	})
	return SpellingVariable + "=" + shellwords.Quote(strings.Join(literal, " "))
}

// bashEquivalent returns the bash command that does to its paths what a cmdlet or its alias does, or "".
func bashEquivalent(cmdlet string) string {
	switch cmdlet {
	case "set-location", "sl", "chdir", "cd":
		return "cd"
	case "push-location":
		return "pushd"
	case "pop-location":
		return "popd"
	case "remove-item", "del", "erase", "ri", "rm", "rmdir", "rd":
		return "rm -r"
	case "clear-content", "clc", "new-item", "ni", "set-content", "add-content", "ac", "out-file", "tee-object":
		return "tee"
	case "copy-item", "copy", "cpi":
		return "cp -r"
	case "move-item", "move", "mi", "rename-item", "ren", "rni":
		return "mv"
	case "get-content", "gc", "type":
		return "cat"
	case "write-output", "write-host":
		return "echo"
	case "test-path":
		return "test -e"
	case "get-item", "gi":
		return "ls -d"
	case "get-childitem", "gci", "dir", "ls":
		return lister
	case "join-path":
		return "printf %s/%s"
	case "start-process":
		return "command"
	case "invoke-expression", "iex":
		return "eval"
	}
	return ""
}

// bashCommand translates one command, whose words are already bash. A command after a pipe may get its paths from the
// pipe.
func bashCommand(words []string, isPiped bool) string {
	switch {
	case len(words) == 0:
		return ":"
	case len(words) == 2 && strings.HasSuffix(words[0], "="):
		return "export " + words[0] + words[1]
	case strings.HasSuffix(words[0], "="):
		return "export " + words[0] + `"$( ` + bashCommand(words[1:], false) + "\n)\""
	case len(words) == 1 && strings.HasPrefix(words[0], `"$`):
		return "echo " + words[0] // PowerShell prints a value that stands by itself.
	case words[len(words)-1] == redirection:
		words = append(words, "/dev/null")
	}

	name := strings.ToLower(words[0])
	if wordlist.Has("exit return break continue", name) {
		return ":" // Every block is taken to run, so this must not hide the commands that follow.
	}
	if program := bashEquivalent(name); program != "" {
		return spelling(words) + " " + readCmdlet(words[1:]).bash(program, isPiped)
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == comma }), " ")
}

// cmdlet holds the arguments of a cmdlet that works on files.
type cmdlet struct {
	operands     []string
	destination  []string
	names        []string // These are the patterns of -Filter and -Include.
	excluded     []string
	kind         string // This is the value for find's -type.
	recurses     bool
	whatIf       bool
	redirections []string
}

// readCmdlet sorts a cmdlet's arguments by their meaning. A value follows its parameter, or is attached, as in -Path:a.
func readCmdlet(args []string) (c cmdlet) {
	for len(args) > 0 {
		name, attached, _ := strings.Cut(args[0], ":")
		if !strings.HasPrefix(name, "-") {
			args = c.readOperand(args)
			continue
		}

		args = args[1:]
		list := c.parameter(strings.ToLower(name))
		switch {
		case list == nil:
		case attached != "":
			*list = append(*list, attached)
		default:
			var values []string
			values, args = commaList(args)
			*list = append(*list, values...)
		}
	}
	return c
}

// readOperand consumes one operand, comma or redirection, and returns the arguments that are left.
func (c *cmdlet) readOperand(args []string) (rest []string) {
	switch args[0] {
	case redirection:
		count := min(2, len(args))
		c.redirections = append(c.redirections, args[:count]...)
		return args[count:]
	case comma:
	default:
		c.operands = append(c.operands, args[0])
	}
	return args[1:]
}

// parameter records a switch and returns nil, or returns the list that a parameter's values go to. The name may be
// abbreviated.
func (c *cmdlet) parameter(name string) (values *[]string) {
	is := func(full string, shortest int) bool { return len(name) >= shortest && strings.HasPrefix(full, name) }

	switch {
	case is("-recurse", 2):
		c.recurses = true
	case is("-whatif", 3):
		c.whatIf = true
	case name == "-file":
		c.kind = "f"
	case is("-directory", 4):
		c.kind = "d"
	case is("-filter", 3), is("-include", 4):
		return &c.names
	case is("-exclude", 3):
		return &c.excluded
	case is("-destination", 4), name == "-newname":
		return &c.destination
	case wordlist.Has("-path -literalpath -filepath", name):
		return &c.operands
	case wordlist.Has("-value -encoding -itemtype -erroraction -ea -inputobject -depth", name):
		return new([]string) // These values name no file, and are discarded.
	}
	return nil
}

// commaList takes one value, or several between commas.
func commaList(args []string) (values, rest []string) {
	for len(args) > 0 && args[0] != redirection {
		values = append(values, args[0])
		if len(args) == 1 || args[1] != comma {
			return values, args[1:]
		}
		args = args[2:]
	}
	return values, args
}

// bash returns the command line that makes program act on the cmdlet's files.
func (c cmdlet) bash(program string, isPiped bool) string {
	transfers := program == "cp -r" || program == "mv"
	last := len(c.operands) - 1
	endsInDestination := last > 0 || last == 0 && isPiped // It is b in Copy-Item a b and in gi a | Copy-Item b.
	if transfers && len(c.destination) == 0 && endsInDestination {
		c.operands, c.destination = c.operands[:last], c.operands[last:]
	}
	if program == "tee" && len(c.operands) > 1 {
		c.operands = c.operands[:1] // The second operand is the text to write.
	}

	var words []string
	switch takesFiles := transfers || wordlist.Has("rm tee cat", strings.Fields(program)[0]); {
	case c.whatIf:
		words = []string{":"}
	case program == lister:
		words = c.search(true)
	// In Get-ChildItem | Remove-Item, the paths come from the pipe.
	case takesFiles && isPiped && len(c.operands) == 0:
		words = slices.Concat([]string{"xargs -I{}", program, "{}"}, c.destination)
	// In Remove-Item . -Include *.log, the paths come from a search.
	case takesFiles && len(c.names) > 0:
		words = slices.Concat(c.search(false), []string{"-exec", program, "{}"}, c.destination, []string{`\;`})
	default:
		words = slices.Concat([]string{program}, c.operands, c.destination)
	}
	return strings.Join(append(words, c.redirections...), " ")
}

// search returns a find command for the files that the cmdlet selects. With lists, as for Get-ChildItem, the folders
// that are given are themselves left out.
func (c cmdlet) search(lists bool) []string {
	var roots []string
	for _, operand := range c.operands {
		// In bash, * would pass over the names that start with a dot.
		root, isContents := strings.CutSuffix(operand, "*")
		if isContents && (root == "" || strings.HasSuffix(strings.TrimSuffix(root, "'"), "/")) {
			operand = cmp.Or(root, ".")
			lists = true
		}
		roots = append(roots, operand)
	}

	words := append([]string{lister}, roots...)
	if !c.recurses {
		words = append(words, "-maxdepth 1")
	}
	if lists {
		words = append(words, `\( ! -type d -o ! \( -false`)
		for _, root := range append(roots, ".") {
			words = append(words, "-o -path", escapeStars(root))
		}
		words = append(words, `\) \)`)
	}
	if c.kind != "" {
		words = append(words, "-type", c.kind)
	}

	if len(c.names) > 0 {
		words = append(words, `\( -false`)
		for _, name := range c.names {
			words = append(words, "-o -iname", escapeStars(name))
		}
		words = append(words, `\)`)
	}
	for _, name := range c.excluded {
		words = append(words, "! -iname", escapeStars(name))
	}
	return words
}

// escapeStars escapes each * of a word that is outside single quotes.
func escapeStars(word string) string {
	parts := strings.Split(word, "'")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "*", `\*`)
	}
	return strings.Join(parts, "'")
}

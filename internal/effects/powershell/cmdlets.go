package powershell

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/sys/wordlist"
)

const lister = "find"

// equivalent returns the command of bash that does what a cmdlet does with its paths, or "".
func equivalent(cmdlet string) string {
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

// bashCommand translates one command, whose words are already bash. A piped one may get its paths from the pipe.
func bashCommand(words []string, isPiped bool) string {
	switch {
	case len(words) == 0:
		return ":"
	case len(words) == 2 && strings.HasSuffix(words[0], "="):
		return "export " + words[0] + words[1]
	case strings.HasSuffix(words[0], "="):
		return "export " + words[0] + `"$( ` + bashCommand(words[1:], false) + "\n)\""
	case len(words) == 1 && strings.HasPrefix(words[0], `"$`):
		return "echo " + words[0] // a value by itself is printed
	case words[len(words)-1] == redirection:
		words = append(words, "/dev/null")
	}

	name := strings.ToLower(words[0])
	if wordlist.Has("exit return break continue", name) {
		return ":" // its block may not run
	}
	if program := equivalent(name); program != "" {
		return readCmdlet(words[1:]).bash(program, isPiped)
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == comma }), " ")
}

// cmdlet is the arguments of a cmdlet that works on files.
type cmdlet struct {
	operands     []string
	destination  []string
	names        []string // of -Filter and -Include
	excluded     []string
	kind         string // as find's -type has it
	recurses     bool
	whatIf       bool
	redirections []string
}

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

// parameter notes a switch, or returns where the values of a parameter go. A name may be abbreviated.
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
		return new([]string) // they name no file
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

func (c cmdlet) bash(program string, isPiped bool) string {
	transfers := program == "cp -r" || program == "mv"
	if last := len(c.operands) - 1; transfers && len(c.destination) == 0 && (last > 0 || last == 0 && isPiped) {
		c.operands, c.destination = c.operands[:last], c.operands[last:]
	}
	if program == "tee" && len(c.operands) > 1 {
		c.operands = c.operands[:1] // the second is the value
	}

	var words []string
	switch takesFiles := transfers || wordlist.Has("rm tee cat", strings.Fields(program)[0]); {
	case c.whatIf:
		words = []string{":"}
	case program == lister:
		words = c.search(true)
	case takesFiles && isPiped && len(c.operands) == 0:
		words = slices.Concat([]string{"xargs -I{}", program, "{}"}, c.destination)
	case takesFiles && len(c.names) > 0:
		words = slices.Concat(c.search(false), []string{"-exec", program, "{}"}, c.destination, []string{`\;`})
	default:
		words = slices.Concat([]string{program}, c.operands, c.destination)
	}
	return strings.Join(append(words, c.redirections...), " ")
}

// search spells the files that the cmdlet selects as a find. One that lists leaves out the folders that it is given.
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
			words = append(words, "-o -path", unglobbed(root))
		}
		words = append(words, `\) \)`)
	}
	if c.kind != "" {
		words = append(words, "-type", c.kind)
	}

	if len(c.names) > 0 {
		words = append(words, `\( -false`)
		for _, name := range c.names {
			words = append(words, "-o -iname", unglobbed(name))
		}
		words = append(words, `\)`)
	}
	for _, name := range c.excluded {
		words = append(words, "! -iname", unglobbed(name))
	}
	return words
}

// unglobbed escapes each * of a word that is outside single quotes.
func unglobbed(word string) string {
	parts := strings.Split(word, "'")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "*", `\*`)
	}
	return strings.Join(parts, "'")
}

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

// equivalents pairs cmdlets and their aliases with the bash command that does the same to its paths.
var equivalents = []struct{ cmdlets, bash string }{
	{"set-location sl chdir cd", "cd"},
	{"push-location", "pushd"},
	{"pop-location", "popd"},
	{"remove-item del erase ri rm rmdir rd", "rm -r"},
	{"clear-content clc new-item ni set-content add-content ac out-file tee-object", "tee"},
	{"copy-item copy cpi", "cp -r"},
	{"move-item move mi rename-item ren rni", "mv"},
	{"get-content gc type", "cat"},
	{"write-output write-host", "echo"},
	{"test-path", "test -e"},
	{"get-item gi", "ls -d"},
	{"get-childitem gci dir ls", lister},
	{"join-path", "printf %s/%s"},
	{"start-process", "command"},
	{"invoke-expression iex", "eval"},
}

// bashEquivalent returns the bash command for a cmdlet or its alias, or "".
func bashEquivalent(cmdlet string) string {
	for _, row := range equivalents {
		if wordlist.Has(row.cmdlets, cmdlet) {
			return row.bash
		}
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
// Several values may stand between commas.
func readCmdlet(args []string) (c cmdlet) {
	var wanting, filled *[]string // These are the lists of the next value, if it is no operand, and of the last one.
	for _, arg := range args {
		switch name, attached, _ := strings.Cut(arg, ":"); {
		case arg == comma:
			wanting = filled
		case arg == redirection:
			c.redirections = append(c.redirections, arg)
			wanting = &c.redirections
		case wanting == nil && strings.HasPrefix(name, "-"):
			wanting = c.parameter(strings.ToLower(name))
			if wanting != nil && attached != "" {
				*wanting = append(*wanting, attached)
				filled, wanting = wanting, nil
			}
		default:
			filled, wanting = cmp.Or(wanting, &c.operands), nil
			*filled = append(*filled, arg)
		}
	}
	return c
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

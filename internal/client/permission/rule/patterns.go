package rule

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wordlist"
)

// patternFlaw checks what stands between the parentheses of a rule that the client loads.
func (r Rule) patternFlaw(file File) *Flaw {
	field, value, hasField := r.fieldAndValue()
	// Bash(command:ls) is a mistake for Bash(ls), but Bash(command:*) is about the shell's builtin of that name.
	if hasField && field == r.mainField() && value != "*" {
		return fixable(Dead, "the pattern is compared with the "+field+" itself", r.withPattern(value))
	}

	namesField := hasField && len(field) > 1 && isWord(field) // A single letter would be a drive, as in C:\x.
	switch tool := pathTool(r.Tool); {
	case tool != "" && namesField && r.List != Allow:
		return nil // The rule tests another field of the input, not the path.
	case tool == r.Tool:
		return r.pathFlaw(file)
	case tool != "":
		return fixable(Dead, "only Read and Edit rules take a path", r.renamed(tool))
	case r.Tool == "Bash":
		return r.commandFlaw()
	case r.Tool == "WebFetch" && strings.Contains(r.Pattern, "domain: "):
		return fixable(Dead, "the space counts as part of the host", r.withPattern("domain:"+value))
	case r.Tool == "WebFetch" && strings.ContainsAny(value, ":/") && !strings.HasPrefix(value, "["):
		return advised(Dead, "a domain has no port or path", "name the host alone, which covers all of it")
	case r.Tool == "Skill" && strings.Contains(r.Pattern, "*") && !r.MatchesSkill(strings.TrimRight(r.Pattern, " :*")):
		return advised(Dead, "the only wildcard for skills is a final :*", "write Skill(START:*)")
	case r.Tool == "Skill" && r.List == Ask && !hasField:
		return advised(Suspect, "Claude Code does not ask by a skill's name", "move it to deny, or ask about Skill")
	case currentName(r.Tool) != "Agent" || hasField:
		return nil
	case strings.Contains(r.Pattern, "*"):
		return advised(Dead, "an agent's name takes no wildcard", "write a rule for each agent")
	case r.List == Ask:
		return advised(Dead, "Claude Code does not ask about one kind of agent", "move it to deny, or ask about Agent")
	}
	return nil
}

// isWord reports whether text has only letters and underscores.
func isWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
}

// commandFlaw checks the pattern of a Bash rule.
func (r Rule) commandFlaw() *Flaw {
	const endOnly = ":* has its meaning only at the end of a rule that has no other *"

	prefix, isPrefix := r.Prefix()
	program, _, hasArguments := strings.Cut(r.Pattern, " ")
	switch trimmed := strings.TrimSpace(r.Pattern); {
	case trimmed == "":
		return advised(Dead, "its parentheses are blank", "put a pattern in them, or delete them to cover every call")
	case trimmed != r.Pattern && (isPrefix || r.IsExact()):
		return fixable(Dead, "the padding counts as part of the command", r.withPattern(trimmed))
	case isPrefix && prefix == program+" ":
		return fixable(Dead, "the space before :* counts as part of the command", r.withPattern(prefix+"*"))
	case isPrefix && strings.HasSuffix(prefix, " "):
		return advised(Dead, "the space before :* counts as part of the command", "delete the space or the colon")
	case isPrefix && strings.Contains(prefix, "*"):
		return r.starInPrefixFlaw(program, prefix)
	case isPrefix && strings.HasSuffix(prefix, "="):
		return fixable(Dead, "a final :* wants a space after the =", r.withPattern(prefix+"*"))
	case hasArguments && strings.HasSuffix(program, ":*") && isWord(strings.TrimSuffix(program, ":*")):
		return advised(Dead, endOnly, "write a space in place of the colon")
	case strings.ContainsAny(r.Pattern, `"'`): // Between quotes, the operators below are only text.
	case slices.ContainsFunc(strings.Fields(r.Pattern), isAlternatives):
		return advised(Dead, "a rule is not a regular expression", "write a rule for each alternative")
	case r.List == Allow && !r.IsExact() && slices.ContainsFunc(strings.Fields(r.Pattern), joinsCommands):
		return advised(Dead, "the commands of a line are allowed one by one", "write a rule for each command")
	}
	return nil
}

// starInPrefixFlaw checks a rule such as Bash(git * main:*), in which the client takes the first star literally.
func (r Rule) starInPrefixFlaw(program, prefix string) *Flaw {
	// In `rm -rf /*:*` the star is the shell's, and the rule matches that very text.
	lastWord := prefix[strings.LastIndexByte(prefix, ' ')+1:]
	takesGlobs := slices.Contains([]string{"rm", "sudo", "chmod", "chown"}, program)
	isGlob := takesGlobs && strings.Count(prefix, "*") == 1 && strings.HasSuffix(lastWord, "*")
	if isGlob || strings.ContainsAny(prefix, `"'`) {
		return nil
	}

	wildcard := strings.TrimSuffix(prefix, "*") + "*"
	return fixable(Dead, "before a final :*, a * is an ordinary character", r.withPattern(wildcard))
}

// isAlternatives recognizes a word such as (build|test).
func isAlternatives(word string) bool {
	group, _, closed := strings.Cut(word, ")")
	return closed && strings.HasPrefix(group, "(") && strings.Contains(group, "|")
}

// joinsCommands recognizes an operator between commands, as in "cd * && make".
func joinsCommands(word string) bool { return wordlist.Has("| && ||", word) }

// pathFlaw checks the pattern of a Read or Edit rule.
func (r Rule) pathFlaw(file File) *Flaw {
	const noVariables = "variables are not expanded"

	first, rest, _ := strings.Cut(r.Pattern, "/")
	variable := strings.Trim(first, "${}%")
	segments := strings.Split(strings.TrimPrefix(r.Pattern, "!"), "/")
	switch isVariable := strings.IndexAny(first, "$%") == 0 && variable == strings.ToUpper(variable); {
	case isVariable && variable == "HOME" && rest != "":
		return fixable(Dead, noVariables, r.withPattern("~/"+rest))
	case isVariable && variable == "CLAUDE_PROJECT_DIR" && file.OfProject && rest != "":
		return fixable(Dead, noVariables, r.withPattern("/"+rest))
	case isVariable, strings.Contains(r.Pattern, "/$HOME"), strings.Contains(r.Pattern, "/${"):
		return advised(Dead, noVariables, "start with ~/ for the home folder, or // for an absolute path")
	case hasDrive(r.Pattern):
		return advised(Suspect, "a pattern has no drive letter", "write //c/folder for C:\\folder")
	case withForwardSlashes(r.Pattern) != r.Pattern:
		return fixable(Dead, "a backslash does not separate folders", r.withPattern(withForwardSlashes(r.Pattern)))
	case slices.Contains(segments, ".."), slices.Contains(segments[1:], "."):
		return advised(Dead, "a pattern cannot hold . or .. as a folder", "start with ~/, or // for an absolute path")
	case slices.Contains([]string{".", "./", "/", "//", "~", "~/"}, r.Pattern):
		return advised(Dead, "it names no file", "end it with /** to cover the folder's contents")
	case r.expandBraces() != nil:
		return fixable(Dead, "braces are not expanded", r.expandBraces()...)
	case !doublestar.ValidatePattern(r.Path().glob):
		return advised(Dead, "its [ is not closed", `close it, or write \[ for a bracket`)
	case slices.ContainsFunc(segments, isRouteParameter):
		return advised(Suspect, "[...] matches one of the characters in it", `write \[ and \] for brackets in a name`)
	case strings.Contains(r.Pattern, "[!"), strings.Contains(r.Pattern, "[^"):
		return advised(Suspect, "! and ^ do not negate a [...]", "list the characters that it should match")
	case strings.HasPrefix(r.Pattern, "//."), strings.HasPrefix(r.Pattern, "//*."):
		return advised(Dead, "// starts at the root of the disk, and looks in no folder below it",
			fmt.Sprintf("write %.200q for every folder", r.withPattern("//**"+rest)))
	case first == "" && !strings.HasPrefix(rest, "/"):
		return r.leadingSlashFlaw(file)
	}
	return nil
}

// hasDrive reports whether a pattern starts as C:\ does.
func hasDrive(pattern string) bool { return strings.HasPrefix(pattern[1:], `:\`) }

// withForwardSlashes turns the backslashes that escape nothing into slashes, so that src\lib becomes src/lib.
func withForwardSlashes(pattern string) string {
	out := []byte(pattern)
	for i := range len(out) - 1 {
		if out[i] == '\\' && !strings.ContainsRune(`?[]{}()!#$+ \`, rune(out[i+1])) && !escapesOneStar(pattern[i:]) {
			out[i] = '/'
		}
	}
	return string(out)
}

// escapesOneStar tells the escaped star in a\*b from the Windows separator in src\**.
func escapesOneStar(rest string) bool {
	return strings.HasPrefix(rest, `\*`) && !strings.HasPrefix(rest, `\**`)
}

// expandBraces returns a rule for each choice in the pattern's first group, such as {js,ts}, or nil if it has none.
func (r Rule) expandBraces() (rules []string) {
	head, after, closed := strings.Cut(r.Pattern, "}")
	open := strings.LastIndexByte(head, '{')
	if !closed || open < 0 || !strings.Contains(head[open:], ",") {
		return nil
	}

	for choice := range strings.SplitSeq(head[open+1:], ",") {
		rules = append(rules, r.withPattern(head[:open]+choice+after))
	}
	return rules
}

// isRouteParameter recognises the folders that web frameworks name [id] or [...slug].
func isRouteParameter(segment string) bool {
	name := strings.Trim(segment, "[.]")
	return strings.HasPrefix(segment, "[") && strings.HasSuffix(segment, "]") && len(name) > 1 && isWord(name)
}

// leadingSlashFlaw checks a pattern with one leading slash. It tells /etc/**, which was meant as an absolute path, from
// /src/**, which is sound.
func (r Rule) leadingSlashFlaw(file File) *Flaw {
	top, _, _ := strings.Cut(r.Pattern[1:], "/")
	if file.Source != "" && paths.Exists(filepath.Join(file.Source, top)) {
		return nil
	}

	reason := "one leading slash starts at the project, not at the root of the disk"
	if !file.OfProject {
		reason = "here one leading slash starts at the settings file's folder, not at the root or the project"
	}
	absolute := r.withPattern("/" + r.Pattern)

	spellsOutSource := file.Source != "" && strings.HasPrefix(r.Pattern, filepath.ToSlash(file.Source)+"/")
	switch {
	case wordlist.Has("etc home Users root usr nix proc sys mnt Volumes Library", top),
		file.OfProject && spellsOutSource:
		return fixable(Dead, reason, absolute)
	case wordlist.Has("tmp var opt srv", top): // A project may have a folder of such a name too.
		return advised(Suspect, reason, fmt.Sprintf("if you meant the system's /%s, write %q", top, absolute))
	case !file.OfProject && file.Source != "" && !isClientFolder(top):
		return advised(Suspect, reason, "start with ./ for the project, ~/ for the home folder or // for the root")
	}
	return nil
}

// isClientFolder reports whether a name is likely to appear in the client's own folder.
func isClientFolder(name string) bool {
	const names = ".credentials.json CLAUDE.md agents commands hooks plans plugins projects skills"
	return strings.HasPrefix(name, "settings") || wordlist.Has(names, name)
}

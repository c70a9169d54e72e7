package pattern

import (
	"cmp"
	"strings"

	"sentinela/internal/sys/wildcard"
	"sentinela/internal/sys/wordlist"
)

// syntax is what is known of a program's options. The word after any other option may be its value or not.
type syntax struct {
	valueLetters    string // These short options take a value.
	attachedLetters string // These may have a value, but only in the same word, as in `git commit -uno`.
	switchLetters   string // These take no value.
	valueNames      string // These long options take a value, beside those in longValued.
	longOnly        bool   // A word such as -delete is one option, and not a cluster.
	complete        bool   // An option that is not listed takes no value.
	takesVariables  bool   // NAME=value may stand where an option does.
}

// arity says whether an option takes the next argument as its value.
type arity int

const (
	mayTakeValue arity = iota
	takesNothing
	takesValue
)

// These long options take no value, or take one, in nearly every program that has them.
const (
	longSwitches = "all debug dry-run force frozen global help json locked offline quiet recursive silent verbose yes"
	longValued   = "body context cwd git-dir kubeconfig message namespace prefix profile project region selector " +
		"title work-tree"
)

// These long options of the installers take a value, which must not be taken for a package.
const (
	npmValued = "cache dir filter include loglevel omit only registry reporter store-dir workspace"
	pipValued = "cache-dir constraint editable extra-index-url find-links group index-url python requirement target"
)

// longOnlyPrograms spell their long options with one dash.
const longOnlyPrograms = "find go java javac openssl ffmpeg xcodebuild terraform tofu terragrunt packer vault nomad " +
	"consul sqlite3 gcc g++ cc clang"

// anySubcommand stands in the table for any subcommand or none, and noSubcommand for what comes before a subcommand.
const (
	anySubcommand = "*"
	noSubcommand  = "-"
)

// syntaxTable describes the options of some common programs. The first row that fits applies.
var syntaxTable = []struct {
	programs, subcommands string
	syntax
}{
	{longOnlyPrograms, anySubcommand, syntax{longOnly: true}},
	{"git", noSubcommand, syntax{valueLetters: "Cc", complete: true}},
	{"git", "commit", syntax{valueLetters: "mFCct", attachedLetters: "uS", switchLetters: "anqsv"}},
	{"git", "tag merge stash notes", syntax{valueLetters: "mF", switchLetters: "afq"}},
	{"git", "push", syntax{valueLetters: "o", complete: true}},
	{"git", "clean", syntax{valueLetters: "e", switchLetters: "dfnqxX"}},
	{"git", anySubcommand, syntax{switchLetters: "fq"}},
	{"kubectl oc helm", anySubcommand, syntax{valueLetters: "nloc", switchLetters: "Ait"}},
	{"gh", anySubcommand, syntax{valueLetters: "RbtBHX"}},
	{"curl", anySubcommand, syntax{valueLetters: "XHdouAFTebcw", switchLetters: "fsSLkiIvO"}},
	{"docker podman", noSubcommand, syntax{valueLetters: "Hcl", switchLetters: "D"}},
	{"npm pnpm yarn", anySubcommand, syntax{valueLetters: "CF", switchLetters: "sgDry", valueNames: npmValued}},
	{"pip pip3", anySubcommand, syntax{valueLetters: "rceift", switchLetters: "qU", valueNames: pipValued}},
	{"uv", "pip", syntax{valueLetters: "rceift", switchLetters: "qU", valueNames: pipValued}},
	{"make", anySubcommand, syntax{valueLetters: "Cf", switchLetters: "Bkns", takesVariables: true}},
	{"rm", anySubcommand, syntax{complete: true}},
}

// syntaxOf describes the options that come before a program's subcommand or, if subcommand is given, those after it.
func syntaxOf(program, subcommand string) syntax {
	for _, row := range syntaxTable {
		fits := row.subcommands == anySubcommand || wordlist.Has(row.subcommands, cmp.Or(subcommand, noSubcommand))
		if fits && wordlist.Has(row.programs, program) {
			return row.syntax
		}
	}
	return syntax{switchLetters: "q"}
}

// arity returns what is known of the value of an option, whose name includes its dashes.
func (s syntax) arity(name string) arity {
	isListed := func(letters, longNames string) bool {
		return len(name) == 2 && strings.Contains(letters, name[1:]) || wordlist.Has(longNames, undashed(name))
	}

	switch {
	case isListed(s.valueLetters, longValued), wordlist.Has(s.valueNames, undashed(name)):
		return takesValue
	case isListed(s.switchLetters+s.attachedLetters, longSwitches), s.complete, strings.HasPrefix(name, "--no-"):
		return takesNothing
	}
	return mayTakeValue
}

// cluster returns the letters of a word such as -rf, and the value that follows the last of them, as in -I/usr/include.
// It returns no letters for a word that looks like a long option with one dash.
func (s syntax) cluster(arg string) (letters, rest string) {
	body := arg[1:]
	if s.longOnly || !isLetter(body[0]) {
		return "", ""
	}

	for i := range len(body) {
		switch c := body[i]; {
		case c == '-', c == '*', c == '=' && i > 1:
			return "", "" // This is a long option, such as -auto-approve.
		case strings.Trim(body[i:], "0123456789") == "":
			return body[:i], body[i:] // The value is a number, as in -kj4.
		case !isLetter(c):
			return body[:1], body[1:]
		case i > 0 && c != body[i-1] && strings.IndexByte(body[:i], c) >= 0:
			return "", "" // A letter that comes back later shows a word, such as -verbose. A run such as -vvv does not.
		case strings.IndexByte(s.valueLetters+s.attachedLetters, c) >= 0:
			return body[:i+1], body[i+1:]
		}
	}
	return body, ""
}

// matchName reports whether an option's name in a pattern matches a given name. A program whose long options have one
// dash usually accepts two as well, so there the dashes do not count.
func (s syntax) matchName(wanted, given string) bool {
	return wildcard.Match(wanted, given) || s.longOnly && wildcard.Match(undashed(wanted), undashed(given))
}

func undashed(name string) string { return strings.TrimLeft(name, "-") }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

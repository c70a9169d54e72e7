package pattern

import (
	"strings"

	"sentinela/internal/sys/wordlist"
)

// syntax is what is known of a program's options. Of any other option, the word after it may be its value or not.
type syntax struct {
	valued       string // the letters that take a value
	attachedOnly string // those that may have one in the same word
	switches     string // those that take none
	longOnly     bool   // -delete is one option, and no cluster
	strict       bool   // an option that is not listed takes no value
	variables    bool   // NAME=value may stand where an option does
}

type arity int

const (
	mayTakeValue arity = iota
	takesNothing
	takesValue
)

// Long options that mean the same in nearly every program.
const (
	longSwitches = "all debug dry-run force frozen global help json locked offline quiet recursive silent verbose yes"
	longValued   = "body context cwd git-dir kubeconfig message namespace prefix profile project region selector " +
		"title work-tree"
)

const longOnlyPrograms = "find go java javac openssl ffmpeg xcodebuild terraform tofu terragrunt packer vault nomad " +
	"consul sqlite3 gcc g++ cc clang"

// syntaxOf describes the options before a program's subcommand or, given one, those after it.
func syntaxOf(program, subcommand string) syntax {
	switch {
	case wordlist.Has(longOnlyPrograms, program):
		return syntax{longOnly: true}
	case program == "git":
		return gitSyntax(subcommand)
	case wordlist.Has("kubectl oc helm", program):
		return syntax{valued: "nloc", switches: "Ait"}
	case program == "gh":
		return syntax{valued: "RbtBHX"}
	case program == "curl":
		return syntax{valued: "XHdouAFTebcw", switches: "fsSLkiIvO"}
	case wordlist.Has("docker podman", program) && subcommand == "":
		return syntax{valued: "Hcl", switches: "D"}
	case wordlist.Has("npm pnpm yarn", program):
		return syntax{valued: "CF", switches: "sgDry"}
	case program == "make":
		return syntax{valued: "Cf", switches: "Bkns", variables: true}
	case program == "rm":
		return syntax{strict: true}
	}
	return syntax{switches: "q"}
}

func gitSyntax(subcommand string) syntax {
	switch subcommand {
	case "":
		return syntax{valued: "Cc", strict: true}
	case "commit":
		return syntax{valued: "mFCct", attachedOnly: "uS", switches: "anqsv"}
	case "tag", "merge", "stash", "notes":
		return syntax{valued: "mF", switches: "afq"}
	case "push":
		return syntax{valued: "o", strict: true}
	case "clean":
		return syntax{valued: "e", switches: "dfnqxX"}
	}
	return syntax{switches: "fq"}
}

func (s syntax) arity(name string) arity {
	isShort := len(name) == 2
	switch {
	case isShort && strings.Contains(s.valued, name[1:]), wordlist.Has(longValued, undashed(name)):
		return takesValue
	case isShort && strings.Contains(s.switches+s.attachedOnly, name[1:]), wordlist.Has(longSwitches, undashed(name)),
		s.strict, strings.HasPrefix(name, "--no-"):
		return takesNothing
	}
	return mayTakeValue
}

// cluster returns the letters of a word such as -rf, and the value that follows the last of them, as in -I/usr/include.
// It finds none in a long option with one dash.
func (s syntax) cluster(arg string) (letters, rest string) {
	body := arg[1:]
	if s.longOnly || !isLetter(body[0]) {
		return "", ""
	}

	for i := range len(body) {
		switch c := body[i]; {
		case c == '-' || c == '*' || c == '=' && i > 1:
			return "", "" // -auto-approve
		case strings.Trim(body[i:], "0123456789") == "":
			return body[:i], body[i:] // -kj4
		case !isLetter(c):
			return body[:1], body[1:]
		case i > 0 && c != body[i-1] && strings.IndexByte(body[:i], c) >= 0:
			return "", "" // -verbose, but not -vvv
		case strings.IndexByte(s.valued+s.attachedOnly, c) >= 0:
			return body[:i+1], body[i+1:]
		}
	}
	return body, ""
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

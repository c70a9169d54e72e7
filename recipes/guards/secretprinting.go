package guards

import (
	"slices"
	"strings"

	"sentinela/internal/effects"
	"sentinela/internal/effects/files"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/wordlist"
)

// These programs print the files that they are given: all of the content, or the part that the arguments select.
const (
	printers = "cat head tail less more bat batcat nl tac rev od xxd hexdump strings base64 sort uniq tr column " +
		"paste fold diff"
	selectors = "grep egrep fgrep rg sed awk gawk cut jq yq"
)

// printedFile returns a secret file whose content the call would plainly show, or "". A search of a whole folder
// passes, as does any program that may only load the file, because their output is cleaned afterwards.
func (k *knownSecrets) printedFile() (file string) {
	call := k.pass.Effects()
	if len(call.Commands) == 0 {
		all := call.ReadsAndWrites()
		all.Accesses = slices.DeleteFunc(slices.Clone(all.Accesses), func(use effects.File) bool { return use.Write })
		return all.FindAmong(nil, k.isSecretFile).Found
	}
	if !slices.ContainsFunc(call.Commands, func(c *effects.Command) bool { return showsValues(c.Name, c.Args) }) {
		return ""
	}

	piped := "" // This secret file is in the output of the previous program.
	call.Follow(shell.Visitor{
		Search: func() bool {
			return slices.ContainsFunc(call.Commands, func(c *effects.Command) bool {
				return c.Starter != nil && wordlist.Has(printers, c.Name)
			})
		},
		Command: func(running *shell.Command) (status shell.Status, known bool) {
			piped = k.fileInOutput(running, piped)
			if piped != "" && !running.Captured() {
				file = piped
			}
			return status, false
		},
	})
	return file
}

// fileInOutput returns the secret file that a program copies to its output, or "". Piped is the one in its input.
func (k *knownSecrets) fileInOutput(running *shell.Command, piped string) string {
	if running.InSubstitution() || !showsValues(running.Name, running.Args[1:]) {
		return ""
	}

	accesses := files.Of(running, true)
	for _, redirect := range running.Redirects() {
		if !redirect.Write {
			accesses = append(accesses, files.Access{Path: redirect.Path})
		}
	}
	if len(accesses) == 0 {
		return piped
	}

	// In `find . | xargs grep TODO`, the secret file is only one of many that are searched.
	isSweep := len(accesses) > 3 && wordlist.Has(selectors, running.Name)
	for _, access := range accesses {
		names := access.On(k.pass.Effects().Disk).Names()
		if i := slices.IndexFunc(names, k.isSecretFile); i >= 0 && !access.Write && !isSweep {
			return names[i]
		}
	}
	return ""
}

// showsValues reports whether a program prints its input, and not just a count or the names of the variables in it.
func showsValues(name string, args []string) bool {
	if !wordlist.Has(selectors, name) {
		return wordlist.Has(printers, name)
	}

	isGrep := strings.HasSuffix(name, "grep") || name == "rg"
	line := strings.Join(args, " ") + " "
	marksOfNames := []string{"-f1 ", "-f 1 ", "s/=.*/", "print $1}", "print $1 }", "keys ", "--quiet", "--count"}
	return !slices.ContainsFunc(marksOfNames, func(mark string) bool { return strings.Contains(line, mark) }) &&
		!slices.ContainsFunc(args, func(arg string) bool {
			isCluster := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
			return isGrep && isCluster && strings.ContainsAny(arg, "qclLo")
		})
}

package guards

import (
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/files"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/wordlist"
)

// SecretGuard is the recipe that keeps credentials from the model and out of git.
var SecretGuard = &engine.Recipe{
	Name:    "secret-guard",
	Summary: "Keeps credentials from the model and out of git",
	Job:     engine.Guards,
	Story:   "`cat .env` is denied. `source .env && npm test` runs, and any secret that it prints is hidden.",
	Details: "It denies printing a secret file, and replaces the secret values of those files in the output of " +
		"tools. It also stops a credential from being written to a file that git does not ignore, committed or " +
		"pushed. Claude Code lets no hook change the output of a command that failed. " +
		"See [secrets-and-data.md](secrets-and-data.md).",
	Default: &secretGuard{
		Paths: engine.NameList{
			".env", ".env.*", "*.env", ".envrc", ".dev.vars", ".dev.vars.*", "credentials.json", "*.pem", "*.key",
			"id_{rsa,dsa,ecdsa,ed25519}", ".netrc", ".pgpass", ".pypirc", ".git-credentials", "~/.npmrc", "~/.ssh/id_*",
			"~/.aws/credentials", "~/.config/gh/hosts.yml", "~/.config/gcloud/*credentials*", "~/.kube/config",
			"~/.docker/config.json", "~/.cargo/credentials.toml",
		},
		Except: engine.NameList{"*.{example,sample,template,dist,pub}", "*{example,sample,template}.*"},
	},
	Example: &secretGuard{
		Paths:    engine.NameList{".env", "secrets/"},
		Except:   engine.NameList{"secrets/README.md"},
		Fixtures: engine.NameList{"testdata/"},
	},
}

// secretGuard holds the options of [SecretGuard].
type secretGuard struct {
	Paths    engine.NameList `required:"true" help:"Files that hold secrets, as in .gitignore"`
	Except   engine.NameList `help:"Files that hold none all the same"`
	Fixtures engine.NameList `help:"Files whose credentials are made up, and may be read and committed"`
	engine.Watchable
}

func (*secretGuard) Hooks() []engine.Hook {
	return guardHooks(writingTools+"|Read", engine.PushHook(),
		engine.Hook{Event: hook.PostToolUse, Matcher: "Bash|PowerShell|Read|Grep|TaskOutput"},
		engine.Hook{Event: hook.PostToolUse, Matcher: engine.MCPTools},
		engine.Hook{Event: hook.PostToolUseFailure, Matcher: "Bash|PowerShell"})
}

// FallbackPattern matches the calls that name one of the paths in Read, or after a program that prints whole files.
func (g *secretGuard) FallbackPattern() string {
	// The keyword of a path such as ~/.kube/config is too common to stop a call for.
	own := slices.DeleteFunc(slices.Clone(g.Paths), func(path string) bool { return strings.HasPrefix(path, "~") })
	if len(own) == 0 {
		return ""
	}
	names := strings.Join(engine.PathExpressions(own), "|")
	return `("file_path": ?"|` + engine.InCommand + `\b(cat|head|tail) )[^";&|]*(` + names + `)["; ]`
}

func (g *secretGuard) Canary() (hook.ToolCall, bool) {
	call := engine.WriteTo(g.Paths[0])
	call.Name = "Read"
	return call, !strings.HasPrefix(call.Path, "~") && g.filterIn("/project")("/project/"+call.Path)
}

func (*secretGuard) LimitIn(hook.Client) string {
	return "a push is not scanned, and a call whose output holds a secret is reported as blocked, with the rest of " +
		"that output"
}

// Run judges a call before it runs, and hides secrets in its output afterwards.
func (g *secretGuard) Run(pass *engine.Pass) (hook.Reply, error) {
	known := g.secretsOf(pass)
	switch pass.Event {
	case hook.SessionStart:
		return hook.Reply{}, nil
	case hook.PostToolUse, hook.PostToolUseFailure:
		return known.hideInOutput(), nil
	}

	if file := known.printedFile(); file != "" {
		return engine.Deny("secret-guard: %s is a secret file, and this would print it. A program may load the "+
			"file, and `cut -d= -f1` lists the names in it. Ask the user for anything else.", shown(pass, file)), nil
	}
	if reply := known.judgeWrites(); reply.Decision != "" {
		return reply, nil
	}
	return known.judgeCommits(), nil
}

// hideInOutput replaces the secret values in the output of a call that has run.
func (k *knownSecrets) hideInOutput() hook.Reply {
	output, changed := k.pass.ChangeOutput(func(text string) string {
		if len(text) < shortestSecret {
			return text
		}
		for _, value := range k.values() {
			text = strings.ReplaceAll(text, value, secrets.Mask)
		}
		return text
	})
	if !changed {
		return hook.Reply{}
	}

	reply := hook.Reply{Context: "secret-guard replaced secrets in this output with " + secrets.Mask +
		". Files and programs still have the real values, so do not write that mark into a file."}
	if k.pass.Event == hook.PostToolUseFailure {
		reply = engine.Tell("a command that failed printed a value from a secret file, and no hook can hide that " +
			"from the model. Consider replacing the credential.")
	}
	reply.Output = output
	return reply
}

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

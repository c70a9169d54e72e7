package guards

import (
	"cmp"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/secrets"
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
		"See [the guide](guards.md#secret-guard).",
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
		engine.Hook{Event: hook.PostToolUse, Matcher: "Bash|PowerShell|Read|Grep|TaskOutput", AnswersProbes: true},
		engine.Hook{Event: hook.PostToolUse, Matcher: engine.MCPTools, AnswersProbes: true},
		engine.Hook{Event: hook.PostToolUseFailure, Matcher: "Bash|PowerShell", AnswersProbes: true})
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
	switch hasRun := pass.Event == hook.PostToolUse || pass.Event == hook.PostToolUseFailure; {
	case pass.Event == hook.SessionStart, hasRun && pass.Probe: // A call that was not made has no output.
		return hook.Reply{}, nil
	case hasRun:
		return known.hideInOutput(), nil
	}

	if file := known.printedFile(); file != "" {
		return engine.Deny("secret-guard: %s is a secret file, and this would print it. A program may load the "+
			"file, and `cut -d= -f1` lists the names in it. Ask the user for anything else.", shown(pass, file)), nil
	}
	return cmp.Or(known.judgeWrites(), known.judgeCommits()), nil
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

package guards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/effects/pattern"
	"sentinela/internal/effects/shell"
	"sentinela/internal/effects/wrappers"
	"sentinela/internal/engine"
	"sentinela/internal/sys/wordlist"
)

// DataGuard is the recipe that asks before a command wipes data which lives outside the project's files.
var DataGuard = &engine.Recipe{
	Name:    "data-guard",
	Summary: "Asks before a command wipes a database, a volume or infrastructure",
	Job:     engine.Guards,
	Story:   "`supabase db reset` and `terraform destroy` ask you first. `terraform plan -destroy` passes.",
	Details: "It knows the resets and drops of the common frameworks, destructive statements given to a database's " +
		"client, and the commands that delete volumes, stacks, namespaces, buckets and disks, also inside a " +
		"container. See [the guide](guards.md#data-guard).",
	Default: &dataGuard{},
	Example: &dataGuard{
		Commands: engine.CommandList{"make reseed"},
		Except:   engine.CommandList{"docker compose -p test down"},
	},
}

// dataGuard holds the options of [DataGuard].
type dataGuard struct {
	Commands engine.CommandList `help:"More commands to ask about, written as in a rule"`
	Except   engine.CommandList `help:"Commands to let through, with whatever they start"`
	engine.Watchable
}

func (*dataGuard) Hooks() []engine.Hook { return guardHooks(engine.ShellTools) }

func (g *dataGuard) Validate() error {
	for _, text := range slices.Concat(g.Commands, g.Except) {
		if _, err := pattern.Parse(text); err != nil {
			return fmt.Errorf("the command %q %w", text, err)
		}
	}
	return nil
}

// FallbackPattern covers only the best-known commands, because grep cannot tell the others from their neighbours.
func (*dataGuard) FallbackPattern() string {
	return engine.PayloadPattern(engine.ShellTools, `(db|migrate)[ :](reset|drop|fresh|wipe)`,
		`(terraform|tofu|pulumi) destroy`, `down (-v|--volumes)`, `volume prune`)
}

func (*dataGuard) Canary() (hook.ToolCall, bool) {
	return hook.ToolCall{Name: "Bash", Command: "pg_dropcluster 0 sentinela-canary"}, true
}

// Run asks about the first command of the line that wipes something. It walks the line itself, because a database's
// client may get its statements from a pipe or a here-document.
func (g *dataGuard) Run(pass *engine.Pass) (reply hook.Reply, _ error) {
	pass.Effects().Follow(shell.Visitor{
		Unfamiliar: g.followLauncher,
		Command: func(running *shell.Command) (status shell.Status, skip bool) {
			command := &effects.Command{Name: running.Name, Args: running.Args[1:]}
			if pattern.MatchesAny(g.Except, command) {
				return shell.Likely, true
			}

			harm := builtInHarm(command, running)
			if pattern.MatchesAny(g.Commands, command) {
				harm = cmp.Or(harm, "run a command that this project lists as wiping data")
			}
			if harm != "" && reply.Decision == "" {
				reply = engine.Ask("data-guard: %s would %s.", effects.Readable(running.Name), harm)
			}
			return status, false
		},
	})
	return reply, nil
}

// followLauncher follows the commands that a program starts in a container, on another machine or from a script of
// another language, as in `docker exec db psql` and `php artisan`. The launchers' own options are not known, so each
// argument that names a program of interest is tried as the start of the command.
func (g *dataGuard) followLauncher(running *shell.Command) {
	const interpreters = "python python3 py php ruby node yarn pnpm bun sail symfony ddev lando ssh spring"
	const runsCommands = "docker podman nerdctl docker-compose podman-compose kubectl oc heroku railway"
	const onlyNames = "add install remove why echo grep cat ls which man pip pytest"

	args := running.Args
	from := slices.IndexFunc(args, func(arg string) bool { return arg == "exec" || arg == "run" })
	switch {
	case wordlist.Has(interpreters, running.Name), strings.HasPrefix(running.Name, "python3."):
		from = 0
	case from < 0, !wordlist.Has(runsCommands, running.Name):
		return
	}

	for i := from + 1; i < len(args) && !wordlist.Has(onlyNames, args[i]); i++ {
		name := shell.ProgramName(args[i])
		isListed := func(text string) bool { return strings.HasPrefix(text+" ", name+" ") }
		isInTable := slices.ContainsFunc(wipes, func(row wipe) bool { return row.isFor(name) })
		switch {
		case running.Name == "ssh" && strings.Contains(args[i], " "):
			running.Shell(args[i], shell.Unknown, nil)
		case isInTable, shell.IsShell(name), wrappers.Is(name), slices.ContainsFunc(g.Commands, isListed):
			running.Start(i, shell.Unknown)
		}
	}
}

// builtInHarm returns what the table says that a command would do, or "".
func builtInHarm(command *effects.Command, running *shell.Command) string {
	for _, row := range wipes {
		if !row.isFor(command.Name) || row.wholeBucket && !slices.ContainsFunc(command.Args, isBucket) {
			continue
		}

		matches := func(list string) bool {
			return list != "" && slices.ContainsFunc(strings.Split(list, ","), func(arguments string) bool {
				return pattern.MatchesAny([]string{"* " + strings.TrimSpace(arguments)}, command)
			})
		}
		switch {
		case matches(row.unless), matches(onlyShows) && !slices.Contains(command.Args, "--dry-run=none"):
		case matches(row.arguments), row.statements != nil && row.statements(statementsFor(running)):
			return row.harm
		}
	}
	return ""
}

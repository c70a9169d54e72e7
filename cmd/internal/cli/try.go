package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/trial"
	"sentinela/recipes"
)

// hookTrial is what one check would do on one event, in one scope.
type hookTrial struct {
	trial.Result
	Event hook.EventName `json:"event"`
	Scope settings.Scope `json:"scope"`
}

// tryReport is the output of `try --json`.
type tryReport struct {
	Denied bool        `json:"denied"`
	Hooks  []hookTrial `json:"hooks"`
	// Permission is nil unless the action is a tool call.
	Permission *trial.Permission `json:"permission,omitempty"`
}

// action holds the flags that say what to try. At most one of them may be given.
type action struct{ bash, edit, prompt string }

func (a *app) tryCommand() *cobra.Command {
	var what action
	cmd := &cobra.Command{
		Use:   "try",
		Short: "Show what our hooks would do with a command, file or prompt",
		Long: `Show what our hooks would do with a command, file or prompt, and which permission rule decides it.
It runs none of your commands and writes nothing. The exit status is 1 if one of our hooks would deny the action.`,
		Example: `  sentinela try --bash 'git push'
  sentinela try --edit .env
  sentinela try < payload.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.try(what) },
	}
	cmd.Flags().StringVar(&what.bash, "bash", "", "a shell `COMMAND`")
	cmd.Flags().StringVar(&what.edit, "edit", "", "an edit of `FILE`")
	cmd.Flags().StringVar(&what.prompt, "prompt", "", "a prompt's `TEXT`")
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

// payloads returns what the client would send to hooks for the action, in order. If no flag gives an action, it reads
// one payload from standard input.
func (a *app) payloads(what action) (payloads []hook.Payload, err error) {
	cwd, err := filepath.Abs(a.dir)
	if err != nil {
		return nil, err
	}

	var tool hook.ToolCall
	events := []hook.EventName{hook.UserPromptSubmit}
	given := slices.DeleteFunc([]string{what.bash, what.edit, what.prompt}, func(s string) bool { return s == "" })
	switch {
	case len(given) > 1 || len(given) == 0 && isTerminal(a.in):
		return nil, usage("give one of --bash, --edit and --prompt, or a payload on standard input")
	case len(given) == 0:
		payload, err := hook.Read(a.in)
		if err != nil {
			return nil, usage("%w; give one of --bash, --edit and --prompt, or a hook's payload on standard input", err)
		}
		payload.Cwd = cmp.Or(payload.Cwd, cwd)
		return []hook.Payload{payload}, nil
	case what.bash != "":
		tool = hook.ToolCall{Name: "Bash", Command: what.bash}
		events = []hook.EventName{hook.PreToolUse, hook.PermissionRequest, hook.PostToolUse}
	case what.edit != "":
		tool = hook.ToolCall{Name: "Edit", Path: what.edit}
		if !filepath.IsAbs(tool.Path) {
			tool.Path = filepath.Join(cwd, tool.Path)
		}
		events = []hook.EventName{hook.PreToolUse, hook.PermissionRequest, hook.PostToolUse, hook.PostToolBatch}
	}
	for _, event := range events {
		payload, err := hook.Read(strings.NewReader(hook.NewPayload(event, cwd, tool, what.prompt)))
		if err != nil {
			return nil, err
		}
		payloads = append(payloads, payload)
	}
	return payloads, nil
}

func (a *app) try(what action) error {
	payloads, err := a.payloads(what)
	if err != nil {
		return err
	}
	states, err := a.readStates()
	if err != nil {
		return err
	}

	// The client passes the env of each settings file to its hooks, so a check may be skipped there too.
	skips := []string{os.Getenv(engine.SkipVariable)}
	for _, state := range states {
		a.warnOfProblems(state)
		skips = append(skips, state.Root.Member("env").Member(engine.SkipVariable).Str)
	}

	report := tryReport{Hooks: []hookTrial{}}
	for _, payload := range payloads {
		if !report.Denied { // The later events of a denied call never happen.
			report.Hooks = append(report.Hooks, tryHooks(states, payload, strings.Join(skips, ","))...)
			denies := func(t hookTrial) bool { return t.Verdict == string(hook.Deny) }
			report.Denied = slices.ContainsFunc(report.Hooks, denies)
		}
	}
	report.Permission = tryPermission(payloads[0], states[0].Project, report.Hooks)
	if err := a.showTrials(report); err != nil || !report.Denied {
		return err
	}
	return errFound
}

// tryHooks tries a payload on every entry that the client would start for it. Skip is a value of SENTINELA_SKIP.
func tryHooks(states []*generator.State, payload hook.Payload, skip string) (all []hookTrial) {
	disabled := allDisabled(states)
	started := map[string]bool{} // The client runs a command once, however many scopes have it.

	for _, state := range states {
		for _, handler := range handlersFor(state, payload) {
			if started[handler.command] {
				continue
			}
			started[handler.command] = true

			on, skipped := splitSkipped(handler.instances, skip+turnedOffLocally(state, states))
			for _, result := range trial.Run(on, skipped, payload, state.Project) {
				if disabled {
					result = trial.Skipped(result.Recipe, "disableAllHooks is on")
				}
				all = append(all, hookTrial{result, payload.Event, state.Scope})
			}
		}
	}
	return all
}

// splitSkipped separates the instances that run from those that a value of SENTINELA_SKIP names.
func splitSkipped(instances []engine.Instance, list string) (on, skipped []engine.Instance) {
	for _, instance := range instances {
		if recipes.Catalogue.Skips(list, instance.ID()) {
			skipped = append(skipped, instance)
		} else {
			on = append(on, instance)
		}
	}
	return on, skipped
}

// turnedOffLocally returns the checks of a scope that the local manifest turns off. Each name follows a comma, so that
// the list can be appended to a value of SENTINELA_SKIP. Only the project's checks can be turned off in this way.
func turnedOffLocally(state *generator.State, states []*generator.State) (list string) {
	for _, other := range states {
		if state.Scope == settings.Project {
			list += "," + other.Root.Member("env").Member(engine.OffVariable).Str
		}
	}
	return list
}

// handler is one of sentinela's commands in a settings file, with the instances that it runs.
type handler struct {
	start     int // It is the command's offset in the file, which the entries of one handler share.
	command   string
	instances []engine.Instance
}

// handlersFor returns the handlers that the client would start for a payload.
func handlersFor(state *generator.State, payload hook.Payload) (handlers []*handler) {
	if state.Discarded() {
		return nil
	}

	for _, entry := range state.Entries {
		if entry.Instance.Recipe == nil || entry.EventName() != payload.Event || !payload.Matches(entry.Matcher()) {
			continue
		}
		if len(handlers) == 0 || handlers[len(handlers)-1].start != entry.Start {
			handlers = append(handlers, &handler{start: entry.Start, command: entry.Command()})
		}
		last := handlers[len(handlers)-1]
		last.instances = append(last.instances, entry.Instance)
	}
	return handlers
}

// allDisabled reads disableAllHooks as the client does: the local file wins, then the project's, then the user's.
func allDisabled(states []*generator.State) bool {
	for _, scope := range []settings.Scope{settings.Local, settings.Project, settings.User} {
		for _, state := range states {
			if off := state.Root.Member("disableAllHooks"); state.Scope == scope && off.Exists() && !state.Discarded() {
				return off.Bool()
			}
		}
	}
	return false
}

func (a *app) showTrials(report tryReport) error {
	if a.json {
		return printJSON(a.out, report)
	}
	if len(report.Hooks) == 0 {
		a.out.printf("None of sentinela's hooks matches.\n")
	}
	for _, t := range report.Hooks {
		a.out.styled(verdictStyle(t.Verdict), "%-8s", t.Verdict)
		a.out.printf("%s (%s, %s scope)\n", t.Recipe, t.Event, t.Scope)
		for _, line := range append(t.Notes, t.Reason) {
			if line != "" {
				a.out.printf("%s\n", indented(line, "        "))
			}
		}
	}
	a.showPermission(report.Permission)
	return nil
}

// verdictStyle returns the colour in which a verdict is shown.
func verdictStyle(verdict string) style {
	return cmp.Or(map[string]style{"deny": red, "error": red, "ask": yellow}[verdict], green)
}

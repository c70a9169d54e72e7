package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/sjson"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/engine/trial"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
)

// hookTrial is what one check would do on one event, in one scope.
type hookTrial struct {
	trial.Result
	Event hook.EventName `json:"event"`
	Scope settings.Scope `json:"scope"`
}

func (t hookTrial) is(outcome engine.Outcome) bool { return t.Verdict == string(outcome) }

// tryReport is the output of `try --json`.
type tryReport struct {
	// Verdict is what becomes of the action, by our hooks and the permission rules together: deny, ask or pass.
	Verdict engine.Outcome `json:"verdict"`
	// Denied is set if one of our hooks denies, which it may also do after the call.
	Denied bool        `json:"denied"`
	Hooks  []hookTrial `json:"hooks"`
	// Permission is nil unless the action is a tool call.
	Permission *permission.Verdict `json:"permission,omitempty"`

	inSubfolder bool
}

// verdict combines the answers as the client does. A hook's allow skips the prompt, unless a permission rule asks for
// one. A denial that comes after the call cannot stop it.
func (r tryReport) verdict() engine.Outcome {
	said := func(outcome engine.Outcome) bool {
		return slices.ContainsFunc(r.Hooks, func(t hookTrial) bool {
			return t.is(outcome) && !strings.HasPrefix(string(t.Event), "PostTool")
		})
	}

	rules := cmp.Or(r.Permission, &permission.Verdict{})
	isWaived := said(engine.Allowed) && rules.Rule == ""
	switch {
	case said(engine.Denied), rules.Outcome == permission.Denied && !isWaived:
		return engine.Denied
	case said(engine.Asked), rules.Outcome == permission.Asks && !isWaived:
		return engine.Asked
	}
	return engine.Passed
}

// action holds the flags that say what to try. At most one of them may be given, and content goes with edit.
type action struct{ bash, edit, read, prompt, content string }

func (a *app) tryCommand() *cobra.Command {
	var what action
	cmd := &cobra.Command{
		Use:   "try",
		Short: "Show what the hooks would do with a command, a file or a prompt",
		Long: `Show what the hooks would do with a command, a file or a prompt, and which permission rule decides it.
It runs none of your commands and writes nothing. The exit status is 1 if a guard or a rule would deny the action.`,
		Example: `  sentinela try --bash 'git push'
  sentinela try --read .env
  sentinela try --edit src/app.ts --content 'debugger'
  sentinela try < payload.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.try(what) },
	}
	cmd.Flags().StringVar(&what.bash, "bash", "", "a shell `COMMAND`")
	cmd.Flags().StringVar(&what.edit, "edit", "", "an edit of `FILE`")
	cmd.Flags().StringVar(&what.content, "content", "", "the `TEXT` that the edit adds")
	cmd.Flags().StringVar(&what.read, "read", "", "a read of `FILE`")
	cmd.Flags().StringVar(&what.prompt, "prompt", "", "a prompt's `TEXT`")
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

// payloads returns what the client would send to hooks for the action, in order. If no flag gives an action, it reads
// one payload from standard input.
func (a *app) payloads(what action) (payloads []hook.Payload, err error) {
	cwd := a.fromDir(".")
	const giveOne = "give one of --bash, --edit, --read and --prompt, or a hook's payload on standard input"
	var tool hook.ToolCall
	events := []hook.EventName{hook.UserPromptSubmit}
	given := slices.DeleteFunc([]string{what.bash, what.edit, what.read, what.prompt}, func(s string) bool {
		return s == ""
	})
	switch {
	case what.content != "" && what.edit == "":
		return nil, usage("--content is the text of an edit; name the file with --edit")
	case len(given) > 1 || len(given) == 0 && isTerminal(a.in):
		return nil, usage("%s", giveOne)
	case len(given) == 0:
		payload, err := hook.Read(a.in)
		if err != nil {
			return nil, usage("%w; %s", err, giveOne)
		}
		payload.Cwd = cmp.Or(payload.Cwd, cwd)
		return []hook.Payload{payload}, nil
	case what.bash != "":
		tool = hook.ToolCall{Name: "Bash", Command: what.bash}
	case what.read != "":
		tool = hook.ToolCall{Name: "Read", Path: paths.Join(cwd, what.read)}
	case what.edit != "":
		tool = hook.ToolCall{Name: "Edit", Path: paths.Join(cwd, what.edit)}
	}
	if tool.Name != "" {
		events = []hook.EventName{hook.PreToolUse, hook.PermissionRequest, hook.PostToolUse, hook.PostToolBatch}
	}

	textField := "new_string"
	if what.content != "" && !paths.IsFile(tool.Path) { // The agent makes a new file with Write.
		tool.Name, textField = "Write", "content"
	}
	for _, event := range events {
		raw := hook.NewPayload(event, cwd, tool, what.prompt)
		if what.content != "" {
			raw, _ = sjson.Set(raw, "tool_input."+textField, what.content) // Neither path can fail.
		}
		payload, err := hook.Read(strings.NewReader(raw))
		if err != nil {
			return nil, err
		}
		payloads = append(payloads, payload)
	}
	return payloads, nil
}

// sessionStates returns the settings that a session would read, and the folder in which it starts. A session in a
// subfolder does not read the project's settings, and one in a worktree shares the main checkout's local settings.
func (a *app) sessionStates() (states []*generator.State, start string, err error) {
	if states, err = a.readStates(); err != nil {
		return nil, "", err
	}
	project := states[0].Project
	start = os.Getenv("CLAUDE_PROJECT_DIR")
	if start == "" || !paths.Inside(project, paths.Physical(start)) {
		start = a.fromDir(".")
	}
	if a.scope != "" {
		return states, project, nil
	}

	start = paths.Physical(start)
	if start != project && states[0].Scope == settings.Project {
		states[0].Root = settings.Node{} // At most the copies of its entries reach the session.
		if !states[0].GuardsSubfolders() {
			states = states[1:]
		}
	}
	repository := repo.Find(project)
	if repository.Top == "" {
		return states, start, nil
	}
	for _, folder := range slices.Compact([]string{project, repository.Top, repository.MainCheckout()})[1:] {
		target, err := generator.Locate(folder, settings.Local)
		if err != nil {
			continue // The main checkout has been moved, so the client finds no settings there either.
		}
		shared, err := generator.Read(target)
		if err != nil {
			return nil, "", err
		}
		shared.Offline, shared.Project = true, project
		states = append(states, shared)
	}
	return states, start, nil
}

func (a *app) try(what action) error {
	payloads, err := a.payloads(what)
	if err != nil {
		return err
	}
	states, start, err := a.sessionStates()
	if err != nil {
		return err
	}

	// The client passes the env of each settings file to its hooks, so a check may be skipped there too.
	skips := []string{os.Getenv(engine.SkipVariable)}
	for _, state := range states {
		a.warnOfProblems(state)
		skips = append(skips, state.Root.Member("env").Member(engine.SkipVariable).Str)
	}

	lacksProject := start != states[0].Project && states[0].Scope != settings.Project
	report := tryReport{Hooks: []hookTrial{}, inSubfolder: lacksProject}
	for _, payload := range payloads {
		// The later events of a denied call never happen, and permission is requested only if the user would be asked.
		isNeedless := payload.Event == hook.PermissionRequest && report.Verdict == engine.Passed
		if report.Denied || report.Verdict == engine.Denied || isNeedless {
			continue
		}
		report.Hooks = append(report.Hooks, tryHooks(states, payload, strings.Join(skips, ","))...)
		report.Denied = slices.ContainsFunc(report.Hooks, func(t hookTrial) bool { return t.is(engine.Denied) })
		if report.Verdict == "" && payload.Tool.Name != "" {
			report.Permission = tryPermission(payload, start, report.Hooks)
		}
		report.Verdict = report.verdict()
	}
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
		for _, entry := range state.Entries {
			isReached := entry.EventName() == payload.Event && payload.Matches(entry.Matcher()) && !state.Discarded()
			if !isReached || entry.Instance.Recipe == nil || started[entry.Command()] {
				continue
			}
			started[entry.Command()] = true

			on, skipped := instancesOf(state, entry.Handler, skip+turnedOffLocally(state, states))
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

// instancesOf returns the instances that a handler runs, apart from those that a value of SENTINELA_SKIP names.
func instancesOf(state *generator.State, handler settings.Handler, skip string) (on, skipped []engine.Instance) {
	for _, entry := range state.Entries {
		switch {
		case entry.Start != handler.Start:
		case state.Skips(skip, entry.Instance):
			skipped = append(skipped, entry.Instance)
		default:
			on = append(on, entry.Instance)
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
	a.out.styled(verdictStyle(string(report.Verdict)), "Verdict: %s\n", report.Verdict)

	// A check that passes with nothing to say is left out, and the strictest answer comes first.
	spoke := slices.DeleteFunc(report.Hooks, func(t hookTrial) bool { return t.is(engine.Passed) && len(t.Notes) == 0 })
	strictness := func(t hookTrial) int { return slices.Index([]string{"ask", "deny"}, t.Verdict) }
	slices.SortStableFunc(spoke, func(a, b hookTrial) int { return strictness(b) - strictness(a) })
	if len(spoke) == 0 {
		a.out.printf("None of sentinela's checks has anything to say.\n")
	}
	for _, t := range spoke {
		a.out.styled(verdictStyle(t.Verdict), "%-8s", t.Verdict)
		a.out.printf("%s (%s, %s scope)\n", t.Recipe, t.Event, t.Scope)
		for _, line := range append(t.Notes, t.Reason) {
			if line != "" {
				a.out.printf("%s\n", indented(line, "        "))
			}
		}
	}
	// After a denial, what Claude Code would do by itself is beside the point.
	if p := report.Permission; p != nil && (report.Verdict != engine.Denied || p.Decision != permission.None) {
		a.showPermission(p)
	}
	if report.inSubfolder {
		a.out.printf("A session that starts in this subfolder does not read the project's settings.json. " +
			"To keep the checks here, set subfolders = true in the manifest.\n")
	}
	return nil
}

// tryPermission returns the decision of the permission rules on a payload's tool call. Start is the folder in which
// the client starts.
func tryPermission(payload hook.Payload, start string, hooks []hookTrial) *permission.Verdict {
	payload.Cwd, _ = filepath.Abs(payload.Cwd)
	return new(trial.Permit(payload, start, lists.Map(hooks, func(t hookTrial) trial.Result { return t.Result })))
}

func (a *app) showPermission(p *permission.Verdict) {
	switch {
	case p.Decision == permission.None && p.Outcome == permission.Asks:
		a.out.printf("No permission rule decides; by itself, Claude Code asks about it.\n")
	case p.Decision == permission.None:
		a.out.printf("No permission rule decides; by itself, Claude Code runs it.\n")
	case p.Rule == "":
		a.out.styled(verdictStyle(string(p.Decision)), "%-8s", p.Decision)
		a.out.printf("permission mode dontAsk: no rule allows it\n")
	default:
		a.out.styled(verdictStyle(string(p.Decision)), "%-8s", p.Decision)
		a.out.printf("permission rule %s (%s scope)\n", oneLine(p.Rule), p.Scope)
	}
}

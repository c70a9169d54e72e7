// Package setup is the wizard without its screens: what it finds in a project, what it offers, and the plan that the
// user's choices make. It writes nothing. Start with [Open].
package setup

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/toolchain"
	"sentinela/recipes/guards"
)

// Survey is what a project has now, in every scope.
type Survey struct {
	// Stack names the project's languages and tools.
	Stack         []string
	DefaultBranch string
	SecretFiles   []string
	Findings      []doctor.Finding // errors first

	dir    string
	states []*generator.State
	hooks  []foreignHook
}

// foreignHook is a handler that is not ours.
type foreignHook struct {
	event, command string
	code           string // the command and its script
	scope          settings.Scope
	errors         []doctor.Finding
}

func survey(dir string) (*Survey, error) {
	targets, err := generator.Targets(dir)
	if err != nil {
		return nil, err
	}
	report, err := doctor.Inspect(dir)
	if err != nil {
		return nil, err
	}
	findings := report.Findings
	slices.SortStableFunc(findings, func(a, b doctor.Finding) int { return strings.Compare(a.Severity, b.Severity) })

	project := targets[0].Project
	s := &Survey{
		Stack:         toolchain.Open(project).Stack(),
		DefaultBranch: guards.DefaultBranch(project),
		SecretFiles:   guards.SecretFiles(project),
		Findings:      findings,
		dir:           dir,
	}
	for _, target := range targets {
		state, err := generator.Read(target)
		if err != nil {
			return nil, err
		}

		s.states = append(s.states, state)
		for _, handler := range settings.Handlers(state.Root.Member("hooks")) {
			if _, ours := generator.Recognise(handler); !ours {
				s.hooks = append(s.hooks, s.readHook(state, handler))
			}
		}
	}
	return s, nil
}

func (s *Survey) readHook(state *generator.State, handler settings.Handler) foreignHook {
	command := commandOf(handler)
	h := foreignHook{event: string(handler.EventName()), command: command, code: command, scope: state.Scope}

	var scripts []string
	for _, path := range pathsIn(command, state.Project) {
		if code := readScript(path); code != "" {
			h.code += "\n" + code
			scripts = append(scripts, state.Name(path))
		}
	}

	own := placesOf(state.Text, handler.Node)
	matcher := placesOf(state.Text, handler.Group.Member("matcher"))
	for _, f := range s.Findings {
		inSettings := f.File == state.Name(state.Settings) && (own.holds(f) || matcher.holds(f))
		if f.Severity == doctor.Error && (inSettings || slices.Contains(scripts, f.File)) {
			h.errors = append(h.errors, f)
		}
	}
	return h
}

// commandOf returns a handler's command line or, for one of another type, its JSON.
func commandOf(handler settings.Handler) string {
	words := []string{handler.Command()}
	for _, arg := range handler.Member("args").Elements() {
		words = append(words, arg.Str)
	}
	return cmp.Or(strings.Join(words, " "), spelt(handler.Node))
}

// places is a stretch of a file, from one line and column up to another.
type places struct{ from, to []int }

func placesOf(text string, node settings.Node) places {
	place := func(offset int) []int {
		line, column := settings.Position(text, offset)
		return []int{line, column}
	}
	return places{place(node.Start), place(node.End())}
}

func (p places) holds(f doctor.Finding) bool {
	at := []int{f.Line, f.Column}
	return slices.Compare(p.from, at) <= 0 && slices.Compare(at, p.to) < 0
}

// pathsIn returns each word of a command as the path that it would be.
func pathsIn(command, project string) (paths []string) {
	ours, _ := store.Home()
	home := filepath.Dir(ours)
	expand := strings.NewReplacer(`"`, "", "'", "", "${CLAUDE_PROJECT_DIR}", project, "$CLAUDE_PROJECT_DIR", project,
		"${HOME}", home, "$HOME", home, "~/", home+"/")

	for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|", r) }) {
		path := expand.Replace(word)
		if !filepath.IsAbs(path) {
			path = filepath.Join(project, path)
		}
		paths = append(paths, filepath.Clean(path))
	}
	return paths
}

// readScript returns a script without its comment lines, or "" if the file is not one.
func readScript(path string) string {
	const maxScript = 256 << 10

	data, _ := textfile.ReadBytes(path)
	text := textfile.Decode(data)
	if len(data) > maxScript || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return ""
	}

	var code strings.Builder
	for line := range strings.Lines(text) {
		if start := strings.TrimSpace(line); !strings.HasPrefix(start, "#") && !strings.HasPrefix(start, "//") {
			code.WriteString(line)
		}
	}
	return code.String()
}

// works reports whether the hook does its job, given the scope whose findings are to be fixed, if any.
func (h foreignHook) works(fixed settings.Scope) bool {
	return !slices.ContainsFunc(h.errors, func(f doctor.Finding) bool { return !f.Fixable || h.scope != fixed })
}

// running lists the uses that a scope's entries run, each once.
func running(state *generator.State) (instances []engine.Instance) {
	for _, entry := range state.Entries {
		if entry.Instance.Recipe != nil && indexOf(instances, entry.Instance.ID()) < 0 {
			instances = append(instances, entry.Instance)
		}
	}
	return instances
}

func indexOf(instances []engine.Instance, id string) int {
	return slices.IndexFunc(instances, func(instance engine.Instance) bool { return instance.ID() == id })
}

package generator

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/recipes"
	"sentinela/recipes/hook/settings"
)

// refusal returns an error if hooks cannot be put in the settings, or would not run there.
func (s *State) refusal(entries []wanted, onlyRemoves bool) error {
	hooks := s.Root.Member("hooks")
	inTheWay := map[int]bool{hooks.Start: len(entries) > 0 && !hooks.IsObject()}
	for _, event := range hooks.Members() {
		inTheWay[event.Start] = slices.ContainsFunc(entries, func(w wanted) bool { return w.Event == event.Key })
	}
	var faults []error
	hint, consequence := "sentinela doctor", "Claude Code skips that value, and sentinela's entries belong there."
	for _, fault := range s.Faults {
		unreadable := fault.Code == "invalid-json" || !s.Root.Exists()
		fatal := unreadable || fault.Fatal && !fault.Doubtful && !onlyRemoves
		if fatal || fault.Code == "bad-shape" && inTheWay[fault.Offset] {
			if fault.Code == "flat-entry" || fault.Problem == settings.TrailingComma {
				hint = "sentinela doctor --fix"
			}
			if faults = append(faults, s.faultError(fault)); fatal {
				consequence = "Claude Code ignores this whole file until that is mended."
			}
		}
		if len(faults) == 20 {
			break
		}
	}
	if faults == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s Nothing was written.\nhint: %s", errors.Join(faults...), consequence, hint)
}

// review warns of what may keep the planned hooks from running as the user expects.
func (p *Plan) review(s *State) {
	for _, fault := range s.Faults {
		switch {
		case len(p.Warnings) >= 20:
		case fault.Fatal:
			p.warn("%v. Claude Code 2.1.358 ignores this whole file, so NO HOOK IN IT RUNS until that is mended", s.faultError(fault))
		case fault.Code == "duplicate-key":
			p.warn("%v", s.faultError(fault))
		}
	}
	for _, entry := range s.Entries {
		if problem := entry.Disarmed(); problem != "" {
			p.warn("%v; delete that key", s.errorAt(s.Settings, s.Text, entry.Start, errors.New(problem)))
		}
	}
	for _, use := range p.Uses {
		for _, option := range use.Recipe.Options {
			if path := strings.Join(use.Values[option.Name], ""); option.Kind == recipes.Path && p.Scope == Project &&
				filepath.IsAbs(path) {
				p.warn("%s.%s is a path of this machine, in a file that the team shares; start it at the project, or with ~/", use.Name,
					option.Name)
			}
		}
	}
	if strings.HasPrefix(s.Text, "\uFEFF") && len(p.Changes) > 0 {
		p.warn("%s starts with a byte-order mark, which is kept; the desktop app is reported to ignore such a file", p.Name(p.Settings))
	}
	// Of the files that set disableAllHooks, the local one wins, then the project's.
	decided := false
	for _, scope := range []Scope{Local, Project, User} {
		t, err := Locate(p.Project, scope)
		if err != nil {
			continue
		}
		root := s.Root
		if t.Settings != p.Settings {
			data, _ := readFile(t.Settings)
			root, _ = settings.Parse(settings.Decode(data))
		} else if scope == User && p.Scope != User {
			p.warn("%s is your user-wide settings file: these hooks will run in every project", p.Name(p.Settings))
		}
		if off := root.Member("disableAllHooks"); off.Bool() && (!decided || scope == p.Scope) {
			p.warn("%s sets disableAllHooks, so no hook runs until that is taken out", p.Name(t.Settings))
		} else if off.Exists() {
			decided = true
		}
	}
}

// Missing names the tools that the planned recipes need and this machine lacks.
func (p *Plan) Missing() (problems []string) {
	for _, use := range p.Uses {
		if p.Scope == User || !p.Installs {
			break // the user's hooks find their tools in each project
		}
		if problem := use.Missing(p.Project); problem != "" {
			problems = append(problems, problem)
		}
	}
	return problems
}

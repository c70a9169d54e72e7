package generator

import (
	"path/filepath"
	"runtime"
	"strings"

	"sentinela/generator/migrate"
	"sentinela/internal/client/gitbash"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
)

// warnOfFaults warns of the faults in the settings file that the plan leaves in place.
func (p *Plan) warnOfFaults(s *State) {
	shown := 0
	for _, fault := range s.Faults {
		switch {
		case shown == maxShown:
			return
		// The plan has refused or repaired any other fatal fault.
		case fault.Fatal && (fault.Doubtful || !p.keepsContent):
			p.warn("%v. Claude Code 2.1.358 ignores this whole file, so NO HOOK IN IT RUNS until that is fixed",
				s.faultError(fault))
		case fault.Code == "duplicate-key":
			p.warn("%v", s.faultError(fault))
		default:
			continue
		}
		shown++
	}
}

// warnOfHooks warns of what may keep the planned hooks from running as the user expects.
func (p *Plan) warnOfHooks(s *State) {
	for _, entry := range entriesOf(s.Root.Member("hooks")) {
		if problem := entry.Disarmed(); problem != "" {
			p.warnAt(s.document(), entry.Start, "%s; delete that key", problem)
		}
	}
	if strings.HasPrefix(s.Text, "\uFEFF") && len(p.Changes) > 0 {
		p.warn("%s starts with a byte-order mark, which is kept; the desktop app is reported to ignore such a file",
			p.Name(p.Settings))
	}

	p.warnOfAbsolutePaths()
	p.warnOfOtherScopes()
}

// warnOfAbsolutePaths warns of an option in the team's manifest that holds a path of this machine.
func (p *Plan) warnOfAbsolutePaths() {
	for _, instance := range p.Instances {
		for _, option := range instance.Recipe.Options() {
			path := strings.Join(instance.Values[option.Name], "")
			if option.Kind == engine.Path && p.Scope == settings.Project && filepath.IsAbs(path) {
				p.warn("%s.%s is a path of this machine, in a file that the team shares; "+
					"start it at the project, or with ~/", instance.Name, option.Name)
			}
		}
	}
}

// warnOfOtherScopes warns if disableAllHooks turns the hooks off. Of the files that set it, the local one wins, then
// the project's. It also warns if the project's settings file is the user's, as it is in the home folder.
func (p *Plan) warnOfOtherScopes() {
	decided := false
	for _, scope := range []settings.Scope{settings.Local, settings.Project, settings.User} {
		t, err := Locate(p.Project, scope)
		if err != nil {
			continue
		}

		if t.Settings == p.Settings && scope == settings.User && p.Scope != settings.User {
			p.warn("%s is your user-wide settings file: these hooks will run in every project", p.Name(p.Settings))
		}

		root, _ := settings.Parse(p.finalText(t.Settings))
		if off := root.Member("disableAllHooks"); off.Bool() && (!decided || scope == p.Scope) {
			p.warn("%s sets disableAllHooks, so no hook runs until that is taken out", p.Name(t.Settings))
		} else if off.Exists() {
			decided = true
		}
	}
}

// Missing names the tools that the planned recipes need and this machine lacks.
func (p *Plan) Missing() (problems []string) {
	if !p.Installs {
		return nil
	}
	if problem := MissingShell(p.Instances); problem != "" {
		problems = append(problems, problem)
	}
	// A change of Codex's file has its own warning about trust.
	if problem := p.Untrusted(); problem != "" && indexOfFile(p.Changes, p.CodexHooks()) < 0 {
		problems = append(problems, problem)
	}
	if p.Scope == settings.User {
		return problems // The user's hooks find their tools in each project.
	}

	for _, instance := range p.Instances {
		if problem := instance.Missing(p.Project); problem != "" {
			problems = append(problems, problem)
		}
		if advice := instance.Advice(p.Project); advice != "" {
			problems = append(problems, advice)
		}
	}
	return problems
}

// MissingShell says what does not work on a Windows machine without Git Bash, or returns "".
func MissingShell(instances []engine.Instance) string {
	if runtime.GOOS != "windows" || len(instances) == 0 || gitbash.Find() != "" {
		return ""
	}
	return "Git Bash is missing, so the guards work, but a command of yours in a rule or recipe cannot start. " +
		"Install Git for Windows"
}

// warnOfLeftovers warns of handlers that start the hook program in a form which this version does not know, and which
// remove --all therefore leaves.
func (p *Plan) warnOfLeftovers(s *State) {
	for _, handler := range settings.Handlers(s.Root.Member("hooks")) {
		if _, ours := Recognise(handler); !ours && strings.Contains(handler.Command(), entry.Folder) {
			p.warnAt(s.document(), handler.Start, "this entry stays: it is from a newer sentinela, or was edited by "+
				"hand: %.100s. Upgrade sentinela, or delete it yourself", handler.Command())
		}
	}
}

// warnOfMigration says what will behave differently once the plan has replaced the entries of an earlier release.
func (p *Plan) warnOfMigration(s *State) {
	p.warn("%s has entries in an earlier format, and this change converts them", s.Name(s.Settings))
	for _, old := range s.oldEntries {
		if problem := old.LostCustomisation(); problem != "" {
			p.warnAt(s.document(), old.Start, "%s", problem)
		}
	}
	p.Warnings = append(p.Warnings, migrate.Differences(p.Instances, s.oldEntries, s.Scope)...)
}

package effects

import (
	"sentinela/recipes/internal/effects/powershell"
	"sentinela/recipes/internal/effects/shell"
)

// Follow walks a shell tool's line once more, for a check that carries a state of its own from step to step.
func (e *Effects) Follow(visitor shell.Visitor) shell.Gaps {
	if e.line == nil {
		return shell.Gaps{}
	}

	visitor.FromPowerShell = powershell.ToBash
	return shell.Walk(e.line.script(), e.line.dir, visitor)
}

// script returns the line as bash.
func (l *line) script() string {
	if l.tool.Name == "PowerShell" {
		return powershell.ToBash(l.tool.Command)
	}
	return l.tool.Command
}

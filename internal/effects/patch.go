package effects

import (
	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/shellwords"
)

// Patch is a patch that a line gives to apply_patch, with the folder that the patch's paths are relative to.
type Patch struct{ Text, Dir string }

// Patches walks the line once more, and returns the patches that it would apply.
func (e *Effects) Patches() (patches []Patch) {
	e.Follow(shell.Visitor{Command: func(running *shell.Command) (status shell.Status, known bool) {
		switch {
		case running.Name != hook.PatchTool || !shell.Known(running.Dir):
		case len(running.Args) > 1:
			patches = append(patches, Patch{Text: running.Args[1], Dir: running.Dir})
		default:
			patches = append(patches, Patch{Text: running.Input(""), Dir: running.Dir})
		}
		return status, false
	}})
	return patches
}

// ofRemoval returns the effects of a patch that deletes or moves a file, which are those of rm or mv.
func ofRemoval(tool hook.ToolCall, dir string, disk *paths.Disk) *Effects {
	script := "rm -- " + shellwords.Quote(tool.Path)
	if tool.MovesTo != "" {
		script = "mv -- " + shellwords.Quote(tool.Path) + " " + shellwords.Quote(tool.MovesTo)
	}
	return ofGeneratedLine(script, dir, disk)
}

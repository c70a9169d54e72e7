package effects

import (
	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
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

package generator

import (
	"errors"

	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
)

// Request is a change to the manifest. The zero Request only makes the settings match it.
// Its parts take effect in this order: Import, the sources, the removals, Set, Append, Settings.
type Request struct {
	// Set adds recipes or rules, and sets the options that they give. An inherited instance that gives none stays as it
	// is.
	Set []engine.Instance
	// Append adds the values that its instances give to the lists in force: the manifest's, the inherited or the
	// default.
	Append []engine.Instance
	// Remove holds IDs. A rule's bare name will do if no recipe of that name is on. An inherited instance is added to
	// the manifest's off list.
	Remove    []string
	RemoveAll bool

	Settings []SettingEdit
	// Extends and RemoveExtends hold sources: preset:NAME, a path from the manifest's folder, or URL#REF:PATH.
	Extends, RemoveExtends []string
	// Agents and RemoveAgents hold clients for the manifest's list of them.
	Agents, RemoveAgents []hook.Client

	// Top sets the keys at the top of the manifest that it gives, such as bootstrap.
	Top manifest.Top

	// Import copies everything in the settings file into the manifest. By itself, it leaves the settings file alone.
	Import bool
	// Update reads the presets and git sources again, and moves their pins.
	Update bool
}

func (r Request) adds() bool {
	return len(r.Set)+len(r.Append)+len(r.Settings)+len(r.Extends)+len(r.Agents) > 0 || r.Top != manifest.Top{}
}

func (r Request) removes() bool {
	return r.RemoveAll || len(r.Remove)+len(r.RemoveExtends)+len(r.RemoveAgents) > 0
}

func (r Request) onlyRemoves() bool { return r.removes() && !r.adds() && !r.Import }

func (r Request) onlyImports() bool {
	edits := r.adds() || r.removes() || r.Update
	return r.Import && !edits
}

// ErrNoSuchName marks a request to remove something that is neither a recipe nor in the manifest.
var ErrNoSuchName = errors.New("nothing to remove")

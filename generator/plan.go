package generator

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"sentinela/generator/handlers"
	"sentinela/generator/transaction"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

// Change is one file's bytes before and after. Nil stands for a file that does not exist.
type Change struct {
	Path          string
	Before, After []byte
	Mode          fs.FileMode // It is for a file that is created, and 0 stands for the usual mode.
}

// same reports whether two files' contents are equal. An empty file differs from one that does not exist.
func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// Plan holds the changes that a command would write, with warnings about them. Nothing is written before [Plan.Apply].
type Plan struct {
	Target
	// Changes are in the order of writing: the settings last.
	Changes  []Change
	Warnings []string
	// Instances are the recipes and rules that will be on.
	Instances []engine.Instance
	// Installs is set if applying the plan also installs the hook program.
	Installs bool

	hasContent   bool
	keepsContent bool     // The manifest has content, and the request is not only a removal.
	finishes     bool     // The plan completes a write that was cut short.
	limits       []string // See [Plan.Limits].
	unchanged    []Change // The plan depends on these files, so they are checked again before it is applied.
	undoes       []string // These backup folders are deleted once the plan, an undo, is written.

	copyErr  error             // It says why the layers' files cannot be written.
	withheld map[string]string // It holds, by key, the replaced values that stay out of the lock.
}

// HasContent reports whether the manifest will ask for anything: hooks, settings or layers.
func (p *Plan) HasContent() bool { return p.hasContent }

// Add puts a file's change into the plan. If the bytes stay the same, the file is only remembered for [Plan.Verify].
// The lock brings the layers' files with it.
func (p *Plan) Add(change Change) {
	if change.Path == p.Lock {
		p.copyErr = p.followLock(change)
	}
	if same(change.Before, change.After) {
		p.unchanged = append(p.unchanged, change)
		return
	}
	p.Changes = append(p.Changes, change)
	// In the user's scope a linked folder, as in a dotfiles repository, is too common to warn about.
	actual := paths.Physical(change.Path)
	if actual != change.Path && (p.Scope != settings.User || paths.IsLink(change.Path)) {
		p.warn("%s is a link; the file that changes is %s", p.Name(change.Path), actual)
	}
	if isUTF16(change.Before) && !isUTF16(change.After) && change.After != nil {
		p.warn("%s is UTF-16, and is saved back as UTF-8", p.Name(change.Path))
	}
}

// fileAt returns the change for a file that the plan has read, whether or not its bytes change.
func (p *Plan) fileAt(path string) (change Change, planned bool) {
	files := slices.Concat(p.Changes, p.unchanged)
	if i := indexOfFile(files, path); i >= 0 {
		return files[i], true
	}
	return Change{}, false
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// isUTF16 reports whether a file starts with a UTF-16 byte-order mark, as Windows PowerShell writes one.
func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// edited returns a file's new bytes. They are the old bytes if the text is the same, so the file keeps its encoding.
func edited(old []byte, oldText, newText string) []byte {
	if oldText == newText {
		return old
	}
	return []byte(newText)
}

// Make reads a target's files and plans a request against them. It writes nothing.
func Make(t Target, request Request) (*Plan, error) {
	s, err := Read(t)
	if err != nil {
		return nil, err
	}
	return s.Plan(request)
}

// Plan plans a request against the files as they were read. It edits the manifest, joins the layers, works out each
// file's new bytes and collects warnings. It writes nothing.
func (s *State) Plan(request Request) (*Plan, error) {
	if s.isUnfinished() {
		return nil, fmt.Errorf("%w; to complete it, run: sentinela apply --scope %s",
			transaction.ErrUnfinished, s.Scope)
	}

	d, err := s.draft(request)
	if err != nil {
		return nil, err
	}
	entries, err := handlers.ForClaude(d.joined.Manifest, s.Scope, s.locked)
	if err != nil {
		return nil, err
	}
	planned, err := d.planSettings(entries, request)
	if err != nil {
		return nil, err
	}

	p := &Plan{Target: s.Target, Instances: d.joined.Instances, Warnings: d.warnings}
	p.hasContent = !d.own.IsEmpty()
	p.keepsContent = p.hasContent && !request.onlyRemoves()
	// Even a removal installs the hook program if it converts old entries, since the entries that remain need it.
	migrates := s.NeedsMigration() && len(entries) > 0 && !same(s.settings, planned.bytes)
	p.Installs = migrates || len(entries) > 0 && !request.onlyRemoves()
	if s.Scope == settings.Local && (p.keepsContent || migrates || d.offInProject() != nil) {
		if err := p.keepOutOfGit(s.Settings, s.Manifest, s.Lock); err != nil {
			return nil, err
		}
	}

	// The settings come last, so that a running session never starts an entry whose lock is not there yet.
	mode := s.privateMode()
	p.Add(Change{Path: s.Manifest, Before: s.manifest, After: d.manifestAfter(request), Mode: mode})
	p.Add(Change{Path: s.Lock, Before: s.lock, After: p.lockAfter(s, d.joined, planned.ledger), Mode: mode})
	// An old entry has no other place to go than the manifest and the lock, and a refusal would leave it stranded.
	copies := p.Changes
	if s.NeedsMigration() {
		copies = nil
	}
	warnings, err := s.CheckCopies(d.joined, copies...)
	if err != nil {
		return nil, err
	}
	p.Warnings = append(p.Warnings, warnings...)
	if err := p.planCodex(s, d.joined.Manifest); err != nil {
		return nil, err
	}
	p.Add(Change{Path: s.Settings, Before: s.settings, After: planned.bytes})
	if err := p.planCopies(); err != nil {
		return nil, err
	}

	p.warnOfLayers(d, planned.ledger)
	if p.hasContent {
		p.warnOfFaults(s)
	}
	if len(entries) > 0 {
		p.warnOfHooks(s, planned.root)
	}
	if request.RemoveAll {
		p.warnOfLeftovers(s)
	}
	if migrates {
		p.warnOfMigration(s)
	}
	p.warnOfAgents(d.joined.Manifest)
	if err := p.checkWritable(); err != nil {
		return nil, err
	}
	return p, nil
}

// privateMode returns 0600 if only its owner may read the settings file, and 0 otherwise. A new manifest or lock gets
// that mode, since it holds the same values.
func (s *State) privateMode() fs.FileMode {
	if info, err := os.Stat(s.Settings); err == nil && info.Mode().Perm()&0o077 == 0 {
		return 0o600
	}
	return 0
}

// checkWritable refuses to write through a stranger's link, or to write a file that is too large to be read again,
// since that write could not be undone.
func (p *Plan) checkWritable() error {
	for _, change := range p.Changes {
		// The user's own folder is nobody's clone, though it may be in a repository of dotfiles.
		if err := p.CheckLinks(change.Path); err != nil && p.Scope != settings.User {
			return err
		}
		if len(change.After) > textfile.MaxSize {
			return fmt.Errorf("%s would grow past the limit of %d MiB; move what is not configuration out of it\n"+
				"Nothing was written", p.Name(change.Path), textfile.MaxSize>>20)
		}
	}
	return p.copyErr
}

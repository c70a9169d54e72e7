package generator

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"sentinela/generator/handlers"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/transaction"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

// Change is one file's bytes before and after. Nil stands for a file that does not exist.
type Change struct {
	Path          string
	Before, After []byte
	Mode          fs.FileMode // It is for a file that is created or must be executable; 0 stands for the usual mode.
	// IsProgram is set for a build of the hook program, which has no limit on its size and no diff.
	IsProgram bool
}

// Current returns the file's bytes as they are now.
func (c Change) Current() ([]byte, error) {
	if c.IsProgram && paths.IsFile(c.Path) {
		return os.ReadFile(c.Path)
	}
	return readFile(c.Path)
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
	// HasContent is set if the manifest will ask for anything: hooks, settings or layers.
	HasContent bool
	// Top holds the single values that the manifest and its layers will have, such as bootstrap.
	Top manifest.Top

	keepsContent bool     // The manifest has content, and the request is not only a removal.
	finishes     bool     // The plan completes a write that was cut short.
	limits       []string // See [Plan.Limits].
	unchanged    []Change // The plan depends on these files, so they are checked again before it is applied.
	undoes       []string // These backup folders are deleted once the plan, an undo, is written.

	refusal  error             // It is the first reason why the plan cannot be written.
	withheld map[string]string // It holds, by key, the replaced values that stay out of the lock.
}

// Add puts a file's change into the plan. If the bytes stay the same, the file is only remembered for [Plan.Verify].
// The lock brings the layers' files with it.
func (p *Plan) Add(change Change) {
	if change.Path == p.Lock {
		p.followLock(change)
	}
	cannotRun := change.IsProgram && change.After != nil && !paths.IsExecutable(change.Path)
	if same(change.Before, change.After) && !cannotRun {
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
	if change.Path == p.CodexHooks() {
		p.warnOfTrust(textfile.Decode(change.Before), textfile.Decode(change.After))
	}
}

// fileAt returns the change for a file that the plan has read, whether or not its bytes change.
func (p *Plan) fileAt(path string) (change Change, planned bool) {
	return lists.Find(slices.Concat(p.Changes, p.unchanged), func(c Change) bool { return c.Path == path })
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// warnAt warns of a place in a text.
func (p *Plan) warnAt(document layers.Document, offset int, format string, args ...any) {
	p.warn("%v", document.Errorf(offset, format, args...))
}

// refuse keeps the plan from being written, unless err is nil.
func (p *Plan) refuse(err error) { p.refusal = cmp.Or(p.refusal, err) }

// read returns a file's bytes, or nil if it does not exist. A file that cannot be read refuses the plan.
func (p *Plan) read(path string) []byte {
	data, err := readFile(path)
	p.refuse(err)
	return data
}

// edited returns a file's new bytes. They are the old bytes if the text is the same, so the file keeps its encoding.
func edited(old []byte, text string) []byte {
	if textfile.Decode(old) == text {
		return old
	}
	return []byte(text)
}

// UnlessCheckedOut returns the wanted bytes, or the old ones if they differ only in the line endings that git may give
// a file as it checks it out.
func UnlessCheckedOut(old, wanted []byte) []byte {
	if bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), wanted) {
		return old
	}
	return wanted
}

// isUTF16 reports whether a file starts with a UTF-16 byte-order mark, as Windows PowerShell writes one.
func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// Plan plans a request against the files as they were read. It edits the manifest, joins the layers, works out each
// file's new bytes and collects warnings. It writes nothing.
func (s *State) Plan(request Request) (*Plan, error) {
	if s.isUnfinished() {
		return nil, fmt.Errorf("%w; to complete it, run: sentinela apply --scope %s",
			transaction.ErrUnfinished, s.Scope)
	}

	d, err := s.edit(request)
	if err != nil {
		return nil, err
	}
	if err := d.planFiles(); err != nil {
		return nil, err
	}
	return d.Plan, nil
}

// planFiles works out the new bytes of each file from the edited manifest, and collects the warnings.
func (d *draft) planFiles() error {
	s := d.state
	entries, err := handlers.ForClaude(d.joined.Manifest, s.Scope, s.locked.Instances)
	if err != nil {
		return err
	}
	text, ledger, err := d.planSettings(entries)
	if err != nil {
		return err
	}

	d.Instances = d.joined.Instances
	d.Top = d.joined.Top
	d.HasContent = !d.own.IsEmpty()
	d.keepsContent = d.HasContent && !d.request.onlyRemoves()
	// Even a removal installs the hook program if it converts old entries, since the entries that remain need it.
	migrates := s.NeedsMigration() && len(entries) > 0 && text != s.Text
	d.Installs = migrates || len(entries) > 0 && !d.request.onlyRemoves()
	if s.Scope == settings.Local && (d.keepsContent || migrates || d.offInProject() != nil) {
		d.keepOutOfGit(s.Settings, s.Manifest, s.Lock)
	}

	// The settings come last, so that a running session never starts an entry whose lock is not there yet.
	d.addManifest(ledger)
	// An old entry has no other place to go than the manifest and the lock, and a refusal would leave it stranded.
	copies := d.Changes
	if s.NeedsMigration() {
		copies = nil
	}
	warnings, err := s.CheckCopies(d.joined, copies...)
	d.Warnings = append(d.Warnings, warnings...)
	d.refuse(err)
	d.refuse(d.planCodex(d.joined.Manifest))
	d.Add(Change{Path: s.Settings, Before: s.settings, After: s.settingsAfter(text, ledger)})
	d.planCopies()

	d.warnOfLayers()
	if d.HasContent {
		d.warnOfFaults(s)
	}
	if len(entries) > 0 {
		d.warnOfHooks(s)
	}
	if d.request.RemoveAll {
		d.warnOfLeftovers(s)
	}
	if migrates {
		d.warnOfMigration(s)
	}
	d.warnOfAgents(d.joined.Manifest)
	return d.checkWritable()
}

// checkWritable refuses to write through a stranger's link, or to write a file that is too large to be read again,
// since that write could not be undone.
func (p *Plan) checkWritable() error {
	if p.refusal != nil {
		return p.refusal
	}
	for _, change := range p.Changes {
		// The user's own folder is nobody's clone, though it may be in a repository of dotfiles.
		if err := p.CheckLinks(change.Path); err != nil && p.Scope != settings.User {
			return err
		}
		if len(change.After) > textfile.MaxSize && !change.IsProgram {
			return fmt.Errorf("%s would grow past the limit of %d MiB; move what is not configuration out of it\n"+
				"Nothing was written", p.Name(change.Path), textfile.MaxSize>>20)
		}
	}
	return nil
}

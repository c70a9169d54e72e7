package generator

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"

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

	mode fs.FileMode // for a file that is created, if not the usual one
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// Plan is what would be written.
type Plan struct {
	Target
	// Changes are in the order of writing: the settings last.
	Changes  []Change
	Warnings []string
	// Uses is what will be on.
	Instances []engine.Instance
	// Installs is set if the companions are to be put in place.
	Installs bool

	hasContent bool
	keeps      bool     // it has content, and this is no mere removal
	finishes   bool     // it completes a write that was cut short
	limits     []string // of the other clients
	unchanged  []Change // read for the plan, and so checked again before it is applied
	undoes     []string // the backups that it uses up
}

// HasContent reports whether the manifest will ask for anything: hooks, settings or layers.
func (p *Plan) HasContent() bool { return p.hasContent }

func (p *Plan) add(change Change) {
	if same(change.Before, change.After) {
		p.unchanged = append(p.unchanged, change)
		return
	}
	p.Changes = append(p.Changes, change)
	if actual := paths.Physical(change.Path); actual != change.Path && (p.Scope != settings.User || isLink(change.Path)) {
		p.warn("%s is a link; the file that changes is %s", p.Name(change.Path), actual)
	}
	if isUTF16(change.Before) && !isUTF16(change.After) && change.After != nil {
		p.warn("%s is UTF-16, and is saved back as UTF-8", p.Name(change.Path))
	}
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// edited returns a file's new bytes, which are its old ones if the text is the same.
func edited(old []byte, oldText, newText string) []byte {
	if oldText == newText {
		return old
	}
	return []byte(newText)
}

// Make plans a request. It writes nothing.
func Make(t Target, request Request) (*Plan, error) {
	s, err := Read(t)
	if err != nil {
		return nil, err
	}
	return s.Plan(request)
}

// Plan plans a request against the files as they were read.
func (s *State) Plan(request Request) (*Plan, error) {
	if s.isUnfinished() {
		return nil, fmt.Errorf("%w; to complete it, run: sentinela apply --scope %s", transaction.ErrUnfinished, s.Scope)
	}

	d, err := s.draft(request)
	if err != nil {
		return nil, err
	}
	entries, err := compile(d.joined.Manifest, s.Scope, s.locked)
	if err != nil {
		return nil, err
	}
	settled, err := d.settle(entries, request)
	if err != nil {
		return nil, err
	}

	p := &Plan{Target: s.Target, Instances: d.joined.Instances, Warnings: d.warnings}
	p.hasContent = !d.own.IsEmpty()
	p.keeps = p.hasContent && !request.onlyRemoves()
	migrates := s.NeedsMigration() && len(entries) > 0 && !same(s.settings, settled.bytes)
	p.Installs = migrates || len(entries) > 0 && !request.onlyRemoves()
	if s.Scope == settings.Local && (p.keeps || migrates) {
		if err := p.keepOutOfGit(); err != nil {
			return nil, err
		}
	}

	mode := s.privateMode()
	p.add(Change{Path: s.Manifest, Before: s.manifest, After: d.manifestAfter(request), mode: mode})
	p.add(Change{Path: s.Lock, Before: s.lock, After: s.lockAfter(d.joined, settled.ledger), mode: mode})
	if err := p.planCodex(s, d.joined.Manifest); err != nil {
		return nil, err
	}
	p.add(Change{Path: s.Settings, Before: s.settings, After: settled.bytes})

	p.reviewLayers(d, settled.ledger)
	if p.hasContent {
		p.reviewFaults(s)
	}
	if len(entries) > 0 {
		p.review(s, settled.root)
	}
	if request.RemoveAll {
		p.nameLeftovers(s)
	}
	if migrates {
		p.reviewMigration(s)
	}
	p.reviewAgents(d.joined.Manifest)
	if err := p.checkSizes(); err != nil {
		return nil, err
	}
	return p, nil
}

// privateMode returns the mode of a settings file that only its owner may read, since the manifest and the lock hold
// the same values. For any other it is 0.
func (s *State) privateMode() fs.FileMode {
	if info, err := os.Stat(s.Settings); err == nil && info.Mode().Perm()&0o077 == 0 {
		return 0o600
	}
	return 0
}

// checkSizes refuses to write a file that could not be read again, and so not be put back.
func (p *Plan) checkSizes() error {
	for _, change := range p.Changes {
		if len(change.After) > textfile.MaxSize {
			return fmt.Errorf("%s would grow past the limit of %d MiB; move what is not configuration out of it\n"+
				"Nothing was written", p.Name(change.Path), textfile.MaxSize>>20)
		}
	}
	return nil
}

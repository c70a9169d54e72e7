package doctor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
)

// Check is [Inspect] for the files that the project at dir shares. It starts no hook, writes nothing, and does not ask
// what this machine has installed. If strict is set, permissions and hooks that no manifest asks for are errors too.
func Check(dir string, strict bool) (Report, error) {
	var targets []generator.Target
	for _, scope := range []settings.Scope{settings.Project, settings.Local} {
		target, err := generator.Locate(dir, scope)
		if err != nil {
			return Report{}, err
		}
		// Local settings that were committed reach everyone, and win over the project's.
		if scope == settings.Project || isTracked(target) {
			targets = append(targets, target)
		}
	}
	committed, err := readView(targets...)
	if err != nil {
		return Report{}, err
	}
	committed.committedOnly = true

	var checkers []*fileChecker
	for _, state := range committed.scopes {
		c := committed.checkText(*state, state.Text)
		c.checkCommittedLocal()
		if c.Scope == settings.Project {
			c.checkFiles()
			c.checkManifestExists()
		}
		if strict {
			c.checkUnmanaged()
		}
		checkers = append(checkers, c)
	}
	return reportOf(checkers...), nil
}

// checkManifestExists reports a project that has no policy. With entries, a missing manifest is reported as drift.
func (c *fileChecker) checkManifestExists() {
	if !c.HasManifest() && len(c.Entries) == 0 {
		c.reportIn(c.placeIn(c.Manifest, "", 0), 0, "drift", Error, "the manifest is missing, so no policy holds",
			"restore it, or run `sentinela import`; in a policy's own repository, run `sentinela check FILE`")
	}
}

// isOutOfSight reports whether [Check] cannot judge a file, because each machine installs or builds its own.
func (c *fileChecker) isOutOfSight(file string) bool {
	if !c.committedOnly {
		return false
	}

	name := paths.Display(c.Project, file)
	if !paths.Inside(c.Project, file) || regex.Matches(name, `(^|/)(node_modules|\.?venv|vendor)(/|$)`) {
		return true
	}
	if paths.Exists(file) || isHandWritten(name) {
		return false
	}
	_, ignored := repo.Ask(c.Project, "check-ignore", "--", name)
	return ignored
}

// checkUnmanaged reports the permissions and hooks that neither the project's manifest nor its layers ask for.
func (c *fileChecker) checkUnmanaged() {
	joined, err := c.scopes[0].Layers()
	if err != nil {
		return // The manifest's fault has been reported as drift.
	}
	report := func(at settings.Node, what string) {
		c.report("unmanaged", Error, at.Start, "no manifest asks for "+what,
			"delete it, or move it into the manifest with `sentinela import`")
	}
	same := func(a, b settings.Node) bool { return tree.Equal(tree.FromNode(a), tree.FromNode(b)) }

	asked := settings.Root(tree.Merge(tree.NewTable(), joined.Settings).JSON())
	for _, member := range c.Root.Member("permissions").Members() {
		wanted := asked.Member("permissions").Member(member.Key)
		if !member.IsArray() && !wanted.Exists() {
			report(member, "permissions."+member.Key)
		}

		listed := lists.Index(wanted.Elements(), settings.Node.String)
		for _, entry := range member.Elements() {
			if !listed[entry.String()].Exists() {
				report(entry, quoted(entry.String())+" in permissions."+member.Key)
			}
		}
	}

	askedHooks := settings.Handlers(asked.Member("hooks"))
	for _, h := range settings.Handlers(c.Root.Member("hooks")) {
		isAsked := slices.ContainsFunc(askedHooks, func(other settings.Handler) bool {
			return other.Event.Key == h.Event.Key && other.Matcher() == h.Matcher() && same(other.Node, h.Node)
		})
		if _, ours := generator.Recognise(h); !ours && !isAsked {
			report(h.Node, "the "+h.Event.Key+" hook "+quoted(actionOf(h)))
		}
	}
}

// CheckLayer checks a manifest that others extend, as it would work in a project that adds nothing to it. A relative
// file starts at dir. Git sources are not fetched, so a layer that extends one is only parsed.
func CheckLayer(dir, file string) (Report, error) {
	target, err := generator.Locate(dir, settings.Project)
	if err != nil {
		return Report{}, err
	}
	file, _ = filepath.Abs(paths.Join(dir, file)) // Locate has already found the working folder.
	data, err := textfile.ReadBytes(file)
	if err != nil {
		return Report{}, fmt.Errorf("cannot read the layer: %w", err)
	}

	target.Manifest, target.Settings, target.Lock = paths.Physical(file), "", ""
	layer, err := readView(target)
	if err != nil {
		return Report{}, err
	}

	c := &fileChecker{State: *layer.scopes[0]}
	own, err := manifest.Parse(layers.Own, textfile.Decode(data))
	if err == nil && slices.ContainsFunc(own.Extends, func(source manifest.Source) bool { return source.Git != "" }) {
		c.addNote(c.Name(c.Manifest), "it extends a git source, which is not fetched, so it was only read on its own")
	} else if err := c.checkJoined(); err != nil && !c.reportFileError(err, "until then, no project can use it") {
		return Report{}, err
	}
	return reportOf(c), nil
}

// checkJoined joins a layer with those that it extends, and reports the settings that would not work as meant. It
// returns the error for which apply would refuse the layer.
func (c *fileChecker) checkJoined() error {
	joined, err := c.Layers()
	if err != nil {
		return err
	}

	values := tree.Merge(tree.NewTable(), joined.Settings)
	for _, d := range generator.FaultsOf(settings.Root(values.JSON()), values, settings.Context{Scope: c.Scope}) {
		// What the client would not load is left to CheckValues, which knows what the layer tolerates.
		if layer := joined.Layer(d.Value.Layer); d.Severity > settings.Skipped && !d.Doubtful && layer.Path != "" {
			at := c.placeIn(layer.Path, layer.Text, d.Value.Offset)
			c.reportIn(at, 0, d.Code, severityOf(d.Diagnostic), d.Problem, d.Fix)
		}
	}
	_, err = c.CheckValues(joined, values)
	return err
}

// isHandWritten reports whether a script is one that belongs in the repository, given its path in the project. A script
// outside .claude, or under dist, may be built or installed.
func isHandWritten(name string) bool {
	return strings.HasPrefix(name, ".claude/") && !strings.Contains(name, "/dist/")
}

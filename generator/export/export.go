// Package export writes a manifest's hooks in a form that runs on machines without sentinela.
//
// [Plugin] makes a Claude Code plugin that is also its own marketplace, and [Managed] makes a drop-in for the managed
// settings. Either is a folder with a settings file, a lock, and a build of the hook program for each system. A list of
// checksums records what was written, so a later export replaces its own files and never a file that someone edited.
//
// Both functions only plan. The files go through a [generator.Plan], and so have the usual preview and all-or-nothing
// write. The executables come before the files that start them.
package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sentinela/generator"
	"sentinela/generator/edit/tree"
	"sentinela/generator/handlers"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/settings"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/version"
)

// Request says where a manifest is to be exported, and as what.
type Request struct {
	Dir string
	// Name is that of the plugin and its marketplace, or of the drop-in.
	Name string
	// Binaries is a folder that is searched for builds of sentinela.
	Binaries string
	// InstalledAt is the only folder in which a drop-in looks for its files, if it is set.
	InstalledAt string
}

// pluginFolder holds a plugin's lock and builds. It is not bin, which the client would put on the agent's PATH.
const pluginFolder = "libexec"

// exporter gathers the files of an export in memory. It has its own copy of the state, whose scope it may change.
type exporter struct {
	Request
	state  generator.State
	joined layers.Joined
	files  []exportFile
	plan   *generator.Plan
}

func (e *exporter) warn(format string, args ...any) {
	e.plan.Warnings = append(e.plan.Warnings, fmt.Sprintf(format, args...))
}

// Plugin plans a plugin that carries the manifest's hooks, in a folder that is also its marketplace. A plugin cannot
// carry other settings, so they are left out with a warning.
func Plugin(s *generator.State, request Request) (*generator.Plan, error) {
	e, err := newExporter(s, request)
	if err != nil {
		return nil, err
	}

	if e.Name == "inline" || strings.HasPrefix(e.Name, "claude-") {
		return nil, fmt.Errorf("the client keeps the name %q for itself; choose another with --name", e.Name)
	}

	var lost []string
	carried := e.joined.Settings.Filter(func(leaf tree.Leaf) bool {
		isHook := tree.IsUnder(leaf.Key, "hooks")
		if !isHook && !slices.Contains(lost, leaf.Key) {
			lost = append(lost, leaf.Key)
		}
		return isHook
	})

	notCarried := fmt.Sprintf("a plugin cannot carry other settings (%s); share those with extends, or with: "+
		"sentinela export managed", strings.Join(lost, ", "))
	hasHandlers := len(settings.Handlers(settings.Root(carried.JSON()).Member("hooks"))) > 0
	if len(e.joined.Instances) == 0 && !hasHandlers {
		return nil, fmt.Errorf("%s has no hooks, and %s", s.Name(s.Manifest), notCarried)
	}
	if lost != nil {
		e.warn("%s", notCarried)
	}

	place := entry.Place{Variable: "CLAUDE_PLUGIN_ROOT", Path: "/" + pluginFolder}
	entries := handlers.ForExport(e.joined.Manifest, lock.PluginScope(e.Name), place, e.missingBuild())
	if err := e.addSettings("hooks/hooks.json", pluginFolder, carried, entries); err != nil {
		return nil, err
	}
	e.addPluginManifests()
	return e.finish(pluginFolder)
}

// Managed plans a drop-in for the managed settings, with all of the manifest's settings and hooks. The folder is laid
// out as the client's managed folder is, so an administrator can copy it there.
func Managed(s *generator.State, request Request) (*generator.Plan, error) {
	e, err := newExporter(s, request)
	if err != nil {
		return nil, err
	}

	e.state.Scope = settings.Managed // The client accepts more keys in this scope.

	place := entry.Place{Path: filepath.ToSlash(cmp.Or(e.InstalledAt, e.Dir)) + "/" + e.Name}
	if e.InstalledAt == "" {
		place.Managed = e.Name
	}
	if strings.ContainsFunc(place.Path, unicode.IsControl) {
		return nil, fmt.Errorf("%q has a control character, which a command cannot hold; choose another folder",
			place.Path)
	}

	entries := handlers.ForExport(e.joined.Manifest, lock.ManagedScope(e.Name), place, e.missingBuild())
	if err := e.addSettings(e.DropIn(), e.Name, e.joined.Settings, entries); err != nil {
		return nil, err
	}
	return e.finish(e.Name)
}

// DropIn returns the path of a managed export's settings file, from the export's folder.
func (r Request) DropIn() string { return "managed-settings.d/50-" + r.Name + ".json" }

// Check returns an error for a request that is wrong whatever the manifest holds.
func (r Request) Check() error {
	hasOtherCharacters := strings.Trim(r.Name, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""
	isRooted := strings.HasPrefix(r.InstalledAt, "/") || strings.IndexByte(r.InstalledAt, ':') == 1

	switch {
	case r.Dir == "":
		return errors.New("the folder's name is empty")
	case r.Name == "" || hasOtherCharacters || strings.Trim(r.Name, "-") != r.Name:
		return fmt.Errorf("the name %q must be small letters and digits, with hyphens between, such as acme-policy",
			r.Name)
	case r.InstalledAt != "" && !isRooted:
		return fmt.Errorf("--installed-at needs a full path, such as /etc/claude-code, and %q is not one",
			r.InstalledAt)
	}
	return nil
}

// newExporter checks the request and joins the manifest's layers. It refuses a manifest that has nothing to export.
func newExporter(s *generator.State, request Request) (*exporter, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(request.Dir)
	if err != nil {
		return nil, err
	}
	if err := s.CheckLinks(dir); err != nil {
		return nil, err
	}
	request.Dir = paths.Physical(dir)

	joined, err := s.Layers()
	switch {
	case err != nil:
		return nil, err
	case len(joined.Instances) == 0 && len(joined.Settings.Leaves()) == 0:
		return nil, fmt.Errorf("there is nothing to export in %s; fill it with sentinela apply or sentinela import, "+
			"or choose another --scope", s.Name(s.Manifest))
	case slices.ContainsFunc(joined.Pins, func(pin layers.Pin) bool { return pin.Copies() != nil }):
		return nil, errors.New("a layer brings files, which an export cannot carry, so its commands would fail; " +
			"let each project extend the layer instead, or export a manifest without it")
	}

	plan := &generator.Plan{Target: s.Target, Instances: joined.Instances}
	plan.Settings = request.Dir // A writer takes the lock for this path.
	return &exporter{Request: request, state: *s, joined: joined, plan: plan}, nil
}

// addSettings adds the settings file at path, which holds the values and sentinela's entries. If there are entries, it
// also adds what they need to folder: the lock and the builds.
func (e *exporter) addSettings(path, folder string, values *tree.Value, entries []handlers.Handler) error {
	warnings, err := e.state.CheckValues(e.joined, values)
	if err != nil {
		return err
	}
	e.plan.Warnings = append(e.plan.Warnings, warnings...)
	if generator.HasCommands(e.joined.Instances, values) {
		e.warn("your own commands are exported as written, without the scripts and programs that they start")
	}

	if len(e.joined.Instances) > 0 {
		if err := e.addBuilds(folder); err != nil {
			return err
		}
		e.add(folder+"/"+lock.ExportedFile, lockfile.Checks(e.joined).String())
		for _, h := range entries {
			groups := tree.NewList(tree.ParseJSON(h.Group("")))
			values = tree.Merge(values, tree.NewTable().With([]string{"hooks", string(h.Event)}, groups))
		}
	}
	e.addJSON(path, values.JSON())
	return nil
}

// missingBuild returns the message for a session on a system for which the export has no build.
func (e *exporter) missingBuild() string {
	effect := "its hooks are off, and any guard refuses what it guards"
	if e.joined.WithoutSentinela == manifest.Warn {
		effect = "its hooks and guards are off"
	}
	return fmt.Sprintf("sentinela: the export %s has no build that runs on this system, so %s. "+
		"Ask whoever made it to add one with --binaries", e.Name, effect)
}

// addPluginManifests must be called after the other files are added. The client updates a plugin only when its version
// changes, so the version ends in a hash of those files. The name has no character that JSON would escape.
func (e *exporter) addPluginManifests() {
	release := version.Canonical(version.Current) + "-x" + checksum([]byte(checksums(e.files)))[:12]
	about := fmt.Sprintf(`"name": %q, "description": "Hooks exported by sentinela"`, e.Name)

	plugin := fmt.Sprintf(`{%s, "version": %q, "author": {"name": %q}}`, about, release, e.Name)
	marketplace := fmt.Sprintf(`{%s, "owner": {"name": %q}, "plugins": [{%[1]s, "source": "./"}]}`, about, e.Name)
	e.addJSON(".claude-plugin/plugin.json", plugin)
	e.addJSON(".claude-plugin/marketplace.json", marketplace)
}

// addJSON adds a file that holds a JSON text, indented.
func (e *exporter) addJSON(name, text string) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(text), "", "  "); err != nil {
		panic(err) // The client would not start with a drop-in that is not JSON.
	}
	e.add(name, indented.String()+"\n")
}

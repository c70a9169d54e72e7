package generator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/version"
)

// ExportRequest says where a manifest is to be exported, and as what.
type ExportRequest struct {
	Dir string
	// Name is that of the plugin and its marketplace, or of the drop-in.
	Name string
	// Binaries is a folder that is searched for builds of sentinela.
	Binaries string
	// InstalledAt is the only folder in which a drop-in looks for its files, if it is set.
	InstalledAt string
}

// pluginFolder is not bin, which the client puts on the agent's PATH.
const pluginFolder = "libexec"

// exporter gathers the files of an export.
type exporter struct {
	ExportRequest
	*draft
	files []exportFile
}

// ExportPlugin plans a plugin that carries the manifest's hooks, in a folder that is also its marketplace.
func (s *State) ExportPlugin(request ExportRequest) (*Export, error) {
	e, err := s.exporter(request)
	if err != nil {
		return nil, err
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
	if len(e.joined.Instances) == 0 && len(settings.Handlers(settings.Root(carried.JSON()).Member("hooks"))) == 0 {
		return nil, fmt.Errorf("%s has no hooks, and %s", s.Name(s.Manifest), notCarried)
	}
	if lost != nil {
		e.warn("%s", notCarried)
	}

	place := entry.Place{Variable: "CLAUDE_PLUGIN_ROOT", Path: "/" + pluginFolder}
	if err := e.addHooks("hooks/hooks.json", carried, lock.PluginScope(e.Name), pluginFolder, place); err != nil {
		return nil, err
	}
	e.addPluginManifests()
	return e.plan(pluginFolder)
}

// ExportManaged plans a drop-in for the managed settings, laid out as the system's folder is.
func (s *State) ExportManaged(request ExportRequest) (*Export, error) {
	e, err := s.exporter(request)
	if err != nil {
		return nil, err
	}

	managed := *s
	managed.Scope = settings.Managed // in which more keys count
	e.state = &managed

	place := entry.Place{Path: filepath.ToSlash(cmp.Or(e.InstalledAt, e.Dir)) + "/" + e.Name}
	if e.InstalledAt == "" {
		place.Managed = e.Name
	}
	if strings.ContainsFunc(place.Path, unicode.IsControl) {
		return nil, fmt.Errorf("%q has a control character, which a command cannot hold; choose another folder",
			place.Path)
	}

	if err := e.addHooks(e.DropIn(), e.joined.Settings, lock.ManagedScope(e.Name), e.Name, place); err != nil {
		return nil, err
	}
	return e.plan(e.Name)
}

// DropIn returns the path of a managed export's settings file, from the export's folder.
func (r ExportRequest) DropIn() string { return "managed-settings.d/50-" + r.Name + ".json" }

// Check returns an error for a request that no manifest could meet.
func (r ExportRequest) Check() error {
	isOdd := func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' }
	isRooted := strings.HasPrefix(r.InstalledAt, "/") || strings.IndexByte(r.InstalledAt, ':') == 1

	switch {
	case r.Dir == "":
		return errors.New("the folder's name is empty")
	case r.Name == "" || strings.ContainsFunc(r.Name, isOdd) || strings.Trim(r.Name, "-") != r.Name:
		return fmt.Errorf("the name %q must be small letters and digits, with hyphens between, such as acme-policy",
			r.Name)
	case r.InstalledAt != "" && !isRooted:
		return fmt.Errorf("--installed-at needs a full path, such as /etc/claude-code, and %q is not one",
			r.InstalledAt)
	}
	return nil
}

func (s *State) exporter(request ExportRequest) (*exporter, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(request.Dir)
	if err != nil {
		return nil, err
	}
	request.Dir = paths.Physical(dir)

	d, err := s.resolve()
	switch {
	case err != nil:
		return nil, err
	case len(d.joined.Instances) == 0 && len(d.joined.Settings.Leaves()) == 0:
		return nil, fmt.Errorf("there is nothing to export in %s; fill it with sentinela apply or sentinela import, "+
			"or choose another --scope", s.Name(s.Manifest))
	}
	return &exporter{ExportRequest: request, draft: d}, nil
}

// addHooks adds a settings file with the values and our entries, and what those need: the lock and the builds.
func (e *exporter) addHooks(path string, values *tree.Value, scope settings.Scope, folder string, place entry.Place) error {
	values = tree.Merge(tree.NewTable(), values)
	root := settings.Root(values.JSON())
	if err := e.checkValues(root, values); err != nil {
		return err
	}
	if len(settings.Handlers(root.Member("hooks"))) > 0 || slices.ContainsFunc(e.joined.Instances, runsOwnCommand) {
		e.warn("your own commands are exported as written, without the scripts and programs that they start")
	}

	if len(e.joined.Instances) > 0 {
		if err := e.addBuilds(folder); err != nil {
			return err
		}
		e.add(folder+"/"+lock.ExportedFile, lockfile.Checks(e.joined).String())
		values = tree.Merge(values, e.entries(scope, place))
	}
	e.add(path, indentJSON(json.RawMessage(values.JSON())))
	return nil
}

func runsOwnCommand(instance engine.Instance) bool {
	return len(instance.Values["run"]) > 0 || slices.ContainsFunc(instance.Recipe.Options(), func(o engine.Option) bool {
		return o.Kind == engine.Commands && !instance.IsRule() && len(instance.Values[o.Name]) > 0
	})
}

// entries returns settings with an entry for each event. There is always one for every start of a session: it says
// when there is no build, and lets the other scopes know early which checks the export runs.
func (e *exporter) entries(scope settings.Scope, place entry.Place) *tree.Value {
	const start = hook.SessionStart

	hooks := SharedHooks(e.joined.Instances)
	if !slices.ContainsFunc(hooks, func(h SharedHook) bool { return h.Event == start }) {
		hooks = append(hooks, SharedHook{Hook: Hook{Event: start}})
	}

	events := tree.NewTable()
	for _, h := range hooks {
		command := entry.Command{
			Scope: scope, Names: h.Names, Guard: h.Guard, Warn: e.joined.WithoutSentinela == manifest.Warn,
		}
		if h.Event == start {
			h.Matcher = ""
			command.Message = e.missingBuild()
		}

		w := wanted{Hook: h.Hook, command: command.ExportedLine(place)}
		events.Put(tree.NewList(tree.ParseJSON(w.group(w.handler("{}")))).Named(string(h.Event)))
	}
	return tree.NewTable(events.Named("hooks"))
}

func (e *exporter) missingBuild() string {
	effect := "its hooks are off, and any guard refuses what it guards"
	if e.joined.WithoutSentinela == manifest.Warn {
		effect = "its hooks and guards are off"
	}
	return fmt.Sprintf("sentinela: the export %s has no build that runs on this system, so %s. "+
		"Ask whoever made it to add one with --binaries", e.Name, effect)
}

// addPluginManifests comes last: the client updates a plugin only when its version changes, so that follows the
// content.
func (e *exporter) addPluginManifests() {
	const description = "Hooks exported by sentinela"

	type person struct {
		Name string `json:"name"`
	}
	type plugin struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Version     string `json:"version,omitempty"`
		Author      person `json:"author,omitzero"`
		Source      string `json:"source,omitempty"`
	}
	type marketplace struct {
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Owner       person   `json:"owner"`
		Plugins     []plugin `json:"plugins"`
	}

	e.add(".claude-plugin/plugin.json", indentJSON(plugin{
		Name:        e.Name,
		Description: description,
		Version:     version.Canonical(version.Current) + "-x" + checksum([]byte(checksums(e.files)))[:12],
		Author:      person{e.Name},
	}))
	e.add(".claude-plugin/marketplace.json", indentJSON(marketplace{
		Name:        e.Name,
		Description: description,
		Owner:       person{e.Name},
		Plugins:     []plugin{{Name: e.Name, Description: description, Source: "./"}},
	}))
}

func indentJSON[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err) // the client does not start with a drop-in that is no JSON
	}
	return text.String()
}

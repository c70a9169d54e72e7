package recipes

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/paths"
)

var protectFiles = Recipe{
	Name:    "protect-files",
	Summary: "Denies changes to protected files",
	Details: "It covers the file tools and the shell: redirects, tee, sed -i, cp, mv, rm, dd, git restore, git clean, globs, and removing " +
		"a folder that holds a protected file. Paths are compared after resolving `..`, symlinks and Windows separators.",
	Options: []Option{
		{
			Name: "paths", Kind: Names, Required: true, Help: "Files to protect, as in .gitignore",
			Default: []string{".env", ".env.*", "credentials.json", "config/production.yaml"},
			Example: []string{".env", "secrets/", "*.pem"},
		},
		{
			Name: "except", Kind: Names, Help: "Files to leave unprotected all the same",
			Default: []string{"*.{example,sample,template}", "*.{example,sample,template}.*"}, Example: []string{".env.test"},
		},
		{Name: "reads", Kind: Switch, Default: []string{"false"}, Example: []string{"true"}, Help: "Deny reading them too"},
	},
	hooks: func(u Use) []Hook {
		matcher := fileTools + "|" + shellTools
		if u.isOn("reads") {
			matcher += "|Read|Grep"
		}
		return []Hook{guarding(matcher, pathMentions(u.Value("paths"))...)}
	},
	run: guardFiles,
	suggest: func(dir string) (string, Values) {
		if isFile(filepath.Join(dir, ".env")) {
			return "found .env", nil
		}
		return "", nil
	},
	canary: func(u Use) (hook.ToolCall, bool) {
		for _, pattern := range u.Value("paths") {
			if call := writeTo(pattern); protects(u, "/project")("/project/" + call.Path) {
				return call, true
			}
		}
		return hook.ToolCall{}, false
	},
}

func guardFiles(c *call) (hook.Reply, error) {
	// Most calls touch no file, so the test is made only when one does.
	protected := sync.OnceValue(func() func(string) bool { return protects(c.Use, c.root(), c.project) })
	t := touched{wanted: func(path string) bool { return protected()(path) }}
	gaps := c.watch(watcher{files: &t, reads: c.isOn("reads")})
	switch name := readable(shown(c.project, t.path)); {
	case t.path != "" && t.write:
		return c.deny("protect-files: %s is protected, and this would change, move or delete it. Ask the user to make that change.", name), nil
	case t.path != "":
		return c.deny("protect-files: %s is protected, and this would read it. Ask the user for what you need from it.", name), nil
	case t.tooLarge != "":
		return ask("protect-files cannot check this command: %s holds too many files to search.", readable(t.tooLarge)), nil
	}
	return c.doubt(gaps, keywords(c.Value("paths"))...), nil
}

// protects returns the test for a protected path. A protected name that is a symlink protects its target too.
func protects(u Use, roots ...string) func(path string) bool {
	var targets []string
	for _, root := range roots {
		roots = append(roots, paths.Physical(root))
	}
	roots = slices.Compact(roots)
	for _, pattern := range u.Value("paths") {
		if link := filepath.Join(roots[len(roots)-1], pattern); !strings.ContainsAny(pattern, "*?[{!") && isLink(link) {
			targets = append(targets, paths.Physical(link))
		}
	}
	return func(path string) bool {
		return slices.Contains(targets, path) || slices.ContainsFunc(roots, func(root string) bool {
			return paths.Patterns{Root: root, Lines: u.Value("paths")}.Match(path) &&
				!paths.Patterns{Root: root, Lines: u.Value("except")}.Match(path)
		})
	}
}

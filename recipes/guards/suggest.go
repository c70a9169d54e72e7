package guards

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/toolchain"
)

func defaultBranches() engine.NameList { return engine.NameList{"main", "master"} }

func defaultProtection() *protectFiles {
	return &protectFiles{
		Paths:  engine.NameList{".env", ".env.*", "credentials.json", "config/production.yaml"},
		Except: engine.NameList{"*.{example,sample,template}", "*.{example,sample,template}.*"},
	}
}

// DefaultBranch returns origin's default branch, else a local branch with one of the usual names, else "".
func DefaultBranch(dir string) string {
	if ref, found := repo.Ask(dir, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"); found {
		return strings.TrimPrefix(ref, "refs/remotes/origin/")
	}

	current, _ := repo.Ask(dir, "symbolic-ref", "--quiet", "--short", "HEAD") // it may have no commit yet
	for _, branch := range append(defaultBranches(), "trunk") {
		_, found := repo.Ask(dir, "rev-parse", "--quiet", "--verify", "refs/heads/"+branch)
		if found || branch == current {
			return branch
		}
	}
	return ""
}

func suggestPushGuard(dir string) (string, engine.Values) {
	branch := DefaultBranch(dir)
	if branch == "" {
		return "", nil
	}

	branches := defaultBranches()
	if !slices.Contains(branches, branch) {
		branches = slices.Insert(branches, 0, branch)
	}
	return "the default branch is " + branch, engine.Values{"branches": branches}
}

// SecretFiles lists the files near the project's root that look as if they hold credentials, relative to it.
func SecretFiles(dir string) (found []string) {
	const maxFiles = 20

	project := toolchain.Open(dir)
	protected := defaultProtection().protects(project.Root)
	for _, folder := range project.Folders() {
		for _, name := range paths.Names(folder) {
			path := filepath.Join(folder, name)
			if len(found) < maxFiles && (protected(path) || holdsKeys(path)) && paths.IsFile(path) {
				found = append(found, paths.Shown(project.Root, path))
			}
		}
	}
	return found
}

func holdsKeys(path string) bool {
	name := filepath.Base(path)
	switch cmp.Or(filepath.Ext(name), name) {
	case ".pem", ".key", "id_rsa", "id_ecdsa", "id_ed25519": // a certificate or a slide deck may have such a name
		return strings.Contains(textfile.Read(path), "PRIVATE KEY-----")
	case ".json", ".yaml", ".yml", ".toml":
		return strings.TrimSuffix(name, filepath.Ext(name)) == "secrets"
	}
	return false
}

func suggestProtectFiles(dir string) (string, engine.Values) {
	found := SecretFiles(dir)
	if len(found) == 0 {
		return "", nil
	}

	guard := defaultProtection()
	protected := guard.protects(dir)
	patterns := slices.Clone(guard.Paths)
	for _, name := range found {
		if !protected(filepath.Join(dir, name)) && !strings.ContainsAny(name, `*?[]{}\!,`) {
			patterns = append(patterns, "/"+name)
		}
	}
	return "found " + strings.Join(found, ", "), engine.Values{"paths": patterns}
}

package main

import (
	"os"
	"testing"
)

// format2World holds what 0.2.0 wrote over usersOwn. The files in testdata/format-2 never change.
func format2World(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t)
	for to, from := range map[string]string{
		settingsFile:        "settings.json",
		manifestFile:        "sentinela.toml",
		lockFile:            "sentinela.lock",
		"team.toml":         "team.toml",
		".codex/hooks.json": "hooks.json",
	} {
		data, err := os.ReadFile("testdata/format-2/" + from)
		w.check(err)
		w.write(to, string(data))
	}
	return w
}

func TestStoredLockMatchesItsManifestAndRuns(t *testing.T) {
	w := format2World(t)
	stored := w.files()
	guards := func() {
		w.has(w.guard("git push origin HEAD:release/1").reason, "protected branch")
		w.has(w.guard("kubectl -n prod delete pod x").reason, "This touches a cluster")
	}

	w.sh("SENTINELA_BOOTSTRAP=1 sentinela apply")
	equal(t, "the files, after only installing", w.files(), stored)
	guards()

	equal(t, "the entries are of an earlier release", w.try("sentinela diff --exit-code").code, 1)
	w.sh("sentinela apply; sentinela diff --exit-code")
	equal(t, "the manifest", w.read(manifestFile), stored[0])
	guards()

	w.sh("sentinela remove --all")
	equal(t, "after removal", w.read(settingsFile), usersOwn)
	equal(t, "anything else is left", w.exists(lockFile) || w.exists(".codex"), false)
}

func TestStoredLockRebuildsItsManifest(t *testing.T) {
	w := format2World(t)
	w.sh("cp -r . ../kept; sentinela -C ../kept apply; rm .claude/sentinela.toml; sentinela apply")
	equal(t, "the lock", w.read(lockFile), w.read("../kept/"+lockFile))
	equal(t, "the settings", w.read(settingsFile), w.read("../kept/"+settingsFile))
}

package checkpoint

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/wildcard"
	"sentinela/internal/sys/wordlist"
)

// These folders hold installed packages or caches, whether or not the project ignores them.
const toolFolders = `node_modules bower_components .pnpm-store .venv site-packages __pycache__ .pytest_cache .mypy_cache
	.ruff_cache .tox .nox .gradle .terraform .next .nuxt .svelte-kit .turbo .parcel-cache .dart_tool`

// These folders are build output where the project ignores them. Elsewhere they may hold its sources.
const outputFolders = `dist build _build out target obj bin vendor deps Pods DerivedData coverage htmlcov .nyc_output
	.cache cache .yarn .output .angular .expo .docusaurus .stack-work dist-newstyle zig-out .zig-cache .build _site
	storybook-static test-results playwright-report log logs .direnv .hypothesis`

// These files are made again by a build or a run.
const outputExtensions = ".pyc .pyo .o .obj .a .so .dylib .dll .exe .class .log .tsbuildinfo .map .swp .pid .DS_Store"

// These names suggest an ignored file that holds settings, keys or data which nothing can make again.
const valuableNames = `.env .env.* *.env .envrc .dev.vars *.local *.local.* local_settings.* secrets.* credentials.*
	*.key *.pem *.p12 *.jks *.keystore id_rsa id_ed25519 *.sqlite *.sqlite3 *.db *.duckdb *.rdb *.sql *.dump
	*.tfstate *.tfvars *.ipynb *.md`

// isToolOutput reports whether an untracked file, named from the top of its repository, lies among installed packages
// or caches, which a missing .gitignore does not turn into work.
func isToolOutput(name string) bool {
	isFromTool := func(element string) bool { return wordlist.Has(toolFolders, element) || element == ".DS_Store" }
	return slices.ContainsFunc(strings.Split(name, "/"), isFromTool)
}

// isRegenerableFolder reports whether a folder that is ignored, or in no repository, can be made again by a tool.
func isRegenerableFolder(dir string, isIgnored bool) bool {
	name := filepath.Base(dir)
	if wordlist.Has(toolFolders, name) || isIgnored && wordlist.Has(outputFolders, name) {
		return true
	}

	// Many tools mark their caches, and a Python environment may have any name.
	hasMarker := func(marker string) bool { return paths.Exists(filepath.Join(dir, marker)) }
	return strings.HasSuffix(name, ".egg-info") ||
		slices.ContainsFunc([]string{"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"}, hasMarker)
}

// isRegenerableFile reports whether an ignored file is the output of a build or a run.
func isRegenerableFile(path string) bool { return wordlist.Has(outputExtensions, filepath.Ext(path)) }

// looksValuable reports whether the loss of an ignored file is worth a notice. Other ignored files are saved too, but
// most are generated, and a notice for each would be noise.
func looksValuable(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	matches := func(pattern string) bool { return wildcard.Match(pattern, name) }
	return slices.ContainsFunc(strings.Fields(valuableNames), matches)
}

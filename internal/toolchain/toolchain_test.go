package toolchain

import (
	"strings"
	"testing"

	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/scratch"
)

// savedOnWindows gives every file a byte-order mark and CRLF.
func savedOnWindows(files []string) []string {
	saved := make([]string, len(files))
	for i, item := range files {
		saved[i] = item
		if i%2 == 1 {
			saved[i] = "\uFEFF" + strings.ReplaceAll(item, "\n", "\r\n")
		}
	}
	return saved
}

// eachWay runs a case on clean files, and on the same as Windows saves them.
func eachWay(t *testing.T, files []string, check func(p *scratch.Project)) {
	t.Helper()
	for _, files := range [][]string{files, savedOnWindows(files)} {
		p := &scratch.Project{TB: t, Dir: Open(t.TempDir()).Root}
		p.Write(files...)
		check(p)
	}
}

func TestFormatterFor(t *testing.T) {
	const (
		pyproject = "pyproject.toml"
		preCommit = ".pre-commit-config.yaml"
		hooks     = "repos:\n  - repo: x\n    hooks:\n      # - id: black\n      - id: "
	)
	scratch.New(t)
	for _, c := range []struct {
		file, want string
		files      []string
	}{
		{"a.ts", "", []string{"package.json", `{"description": "prettier than biome"}`}},
		{"a.ts", "prettier", []string{".prettierrc.yaml", ""}},
		{"a.md", "prettier", []string{"package.json", `{"devDependencies": {"prettier": "3"}}`, "biome.json", "{}"}},
		{"a.ts", "biome", []string{".prettierrc", "", "biome.jsonc", "// ours\n{}"}},
		{"a.ts", "prettier", []string{".prettierrc", "", "biome.json", `{"formatter": {"enabled": false},}`}},
		{"a.ts", "prettier", []string{".prettierrc", "", "biome.json", "{}",
			"package.json", `{"scripts": {"format": "prettier -w ."}}`}},
		{"a.css", "", []string{"biome.json", `{"css": {"formatter": {"enabled": false}}}`}},
		{"web/a.ts", "prettier", []string{"biome.json", "{}", "web/.prettierrc", ""}},
		{"web/gen/a.ts", "", []string{".prettierignore", "# ours\ngen/\n", "web/.prettierignore", "x\n"}},
		{"a.py", "", []string{".prettierrc", "",
			pyproject, "# [tool.black]\n[project]\ndependencies = ['blacken-docs']"}},
		{"a.py", "ruff", []string{pyproject, "[tool.ruff]\nline-length = 100"}},
		{"a.py", "ruff", []string{"ruff.toml", ""}},
		{"a.py", "black", []string{pyproject, "[tool.ruff.lint]\n[tool.black]"}},
		{"a.py", "ruff", []string{pyproject, "[tool]\nruff.format.quote-style = 'single'\n[tool.black]"}},
		{"a.py", "black", []string{pyproject, "[tool.poetry.group.dev.dependencies]\nblack = '*'"}},
		{"a.py", "black", []string{pyproject, "[dependency-groups]\ndev = ['Black[d]>=24', {include-group = 'x'}]"}},
		{"m/a.py", "black", []string{pyproject, "[tool.black]", "m/" + pyproject, "[tool.ruff]"}},
		{"a.py", "", []string{pyproject, "[tool.ruff]\n[tool.yapf]"}},
		{"a.py", "", []string{pyproject, "[tool.ruff]", preCommit, hooks + "ruff\n"}},
		{"a.py", "ruff", []string{preCommit, hooks + "ruff-format\n"}},
		{"a.py", "", []string{preCommit, hooks + "black\n        args: [-l, '120']\n"}},
		{"a.go", "gofmt", nil},
		{"x/testdata/a.go", "", nil},
		{"src/a.rs", "rustfmt", []string{"Cargo.toml", "[package]"}},
		{"src/gen/a.rs", "", []string{"Cargo.toml", "[package]", "rustfmt.toml", "ignore = ['src/gen']"}},
		{"a.c", "", nil},
		{"src/a.hpp", "clang-format", []string{".clang-format", ""}},
		{"a.sh", "", []string{".editorconfig", "[*]\nindent_size = 2\n# binary_next_line = true"}},
		{"a.sh", "shfmt", []string{".editorconfig", "root = true\n[*.{sh,bash}]\nswitch_case_indent = true"}},
	} {
		eachWay(t, c.files, func(p *scratch.Project) {
			got := Open(p.Dir).FormatterFor(p.Path(c.file)).Name
			scratch.Equal(t, c.file+" with "+strings.Join(c.files, " "), got, c.want)
		})
	}
}

func TestGate(t *testing.T) {
	const manifest = "package.json"
	scratch.New(t)
	for want, files := range map[string][]string{
		"": {manifest, `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`,
			"Makefile", "test := 1\n# lint:\nall:\n\tcheck: x", "pyproject.toml", "# pytest [tool.ruff]"},
		"pnpm run lint:all; pnpm run check-types; pnpm run test:run": {"pnpm-lock.yaml", "", manifest, `{"scripts": {
			"lint": "a", "lint:all": "b", "check-types": "tsc", "test": "vitest --watch", "test:run": "vitest run"}}`},
		"yarn run lint:check": {manifest,
			`{"packageManager": "yarn@4.0.0", "scripts": {"lint": "eslint --fix", "lint:check": "eslint"}}`},
		"npm run test":                {manifest, `{"scripts": {"lint": "eslint", "test": "npm run lint && jest"}}`},
		"make lint; make test":        {"Makefile", "fmt lint: x\ntest :\ncheck:\n", "go.mod", ""},
		"make lint; go test ./...":    {"Makefile", "lint:\n", "go.mod", ""},
		"go vet ./...; go test ./...": {"go.mod", ""},
		"cargo clippy --all-targets --workspace --locked; cargo test --workspace --locked": {
			"Cargo.toml", "[workspace]", "Cargo.lock", ""},
		"uv run --frozen --no-sync ruff check .; uv run --frozen --no-sync pytest -q": {
			"pyproject.toml", "[tool.ruff]\n[tool.pytest.ini_options]", "uv.lock", ""},
		"poetry run mypy": {"setup.cfg", "[mypy]\npackages =\n  app\n", "poetry.lock", ""},
		"mypy .":          {"setup.cfg", "[mypy]\nstrict = 1\n[other]\nfiles = x\n"},
		"cd 'my api' && go vet ./...; cd 'my api' && go test ./...; cd apps/web && pnpm run test": {
			"pnpm-workspace.yaml", "", "my api/go.mod", "", "my api/tools/go.mod", "", "examples/go.mod", "",
			"apps/web/" + manifest, `{"scripts": {"test": "jest"}}`},
	} {
		eachWay(t, files, func(p *scratch.Project) {
			scratch.Equal(t, "commands", strings.Join(Open(p.Dir).Gate().All(), "; "), want)
		})
	}
}

func TestToolsAreTheNearestAndAWorktreeBorrowsThem(t *testing.T) {
	p := scratch.New(t)
	p.Sh("git worktree add -q ../w")
	worktree := Open(p.Path("../w"))
	found := func(tool Tool) string { return p.Names(tool.argv) }

	for _, place := range []string{"../bin", "node_modules/.bin", "web/node_modules/.bin", "../w/node_modules/.bin"} {
		p.Program(place+"/some-tool", "")
		scratch.Equal(t, "for Node", found(worktree.nodeTool("some-tool", p.Path("../w/web/src"))), place+"/some-tool")
	}

	t.Setenv("VIRTUAL_ENV", p.Path("../active"))
	for _, place := range []string{"../bin", "../active/bin", ".venv/bin", "../w/api/venv/bin"} {
		p.Program(place+"/pytest", "")
		scratch.Equal(t, "for Python", found(worktree.pythonTool("pytest", p.Path("../w/api"))), place+"/pytest")
	}
}

func TestCouldNotStart(t *testing.T) {
	for want, results := range map[bool][]proc.Result{
		true: {{Code: 127}, {Code: 126},
			{Code: 2, Output: "x\nmake: *** [Makefile:2: lint] Error 127\n"},
			{Code: 1, Output: "/usr/bin/python3: No module named pytest\n"},
			{Code: 101, Output: "error: no such command: `clippy`\n"}},
		false: {{Code: 0, Output: "Command not found: x"}, {Code: -1, TimedOut: true},
			{Code: 2, Output: "make: *** [Makefile:2: lint] Error 1\n"},
			{Code: 1, Output: "sh: 1: x: not found\nFAILED test_a\n"},
			{Code: 2, Output: "E   ModuleNotFoundError: No module named 'app'\n"}},
	} {
		for _, result := range results {
			scratch.Equal(t, result.Output, CouldNotStart(result), want)
		}
	}
}

package toolchain

import (
	"os"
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

		verboseExclude = "        exclude: |\n          (?x)^(\n            docs/| # prose\n            gen/\n          )\n"
		onlySources    = `{"scripts": {"format": "prettier --write \"./src/**/*.{ts,js}\""}}`
	)
	scratch.New(t).Program("../bin/shfmt", "")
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
		{"a.py", "black", []string{preCommit, hooks + "black\n        exclude: ^gen/ # ours\n"}},
		{"gen/a.py", "", []string{preCommit, hooks + "black\n        exclude: ^gen/ # ours\n"}},
		{"gen/a.py", "", []string{preCommit, "exclude: '^gen/'\n" + hooks + "black\n"}},
		{"gen/a.py", "black", []string{preCommit, hooks + "black\n      - id: flake8\n        exclude: ^gen/\n"}},
		{"gen/a.py", "", []string{preCommit, hooks + "ruff-format\n" + verboseExclude}},
		{"src/a.py", "ruff", []string{preCommit, hooks + "ruff-format\n" + verboseExclude}},
		{"a.py", "", []string{preCommit, hooks + "black\n        files: \"^src/.*\\\\.py$\"\n"}},
		{"src/a.py", "black", []string{preCommit, hooks + "black\n        files: \"^src/.*\\\\.py$\"\n"}},
		{"a.py", "", []string{preCommit, hooks + "black\n        exclude: ^(?!src/)\n"}},
		{"a.md", "", []string{".prettierrc", "", preCommit, hooks + "prettier\n        types_or: [javascript]\n"}},
		{"a.js", "prettier", []string{".prettierrc", "",
			preCommit, hooks + "prettier\n        types_or:\n        - css\n        - javascript\n"}},
		{"a.py", "", []string{"ruff.toml", "include = ['src/**/*.py']"}},
		{"src/a.py", "ruff", []string{"ruff.toml", "include = ['src/**/*.py']"}},
		{"a.ts", "", []string{".prettierignore", "dist"}},
		{"a.ts", "", []string{".prettierignore", "dist", ".prettierrc", "", ".oxfmtrc.json", "{}"}},
		{"web/a.ts", "", []string{".prettierrc", "", "web/package.json", `{"devDependencies": {"oxfmt": "1"}}`}},
		{"README.md", "", []string{".prettierrc", "", "package.json", onlySources}},
		{"src/x/a.ts", "prettier", []string{".prettierrc", "", "package.json", onlySources}},
		{"a.ts", "", []string{".prettierrc", "", "a.ts", `<?xml version="1.0"?><TS/>`}},
		{"a.m", "", []string{".clang-format", "", "a.m", "function y = a(x)\n% doubles\ny = 2 * x;\nend\n"}},
		{"a.m", "clang-format", []string{".clang-format", "", "a.m", "#import <Foundation/Foundation.h>\n"}},
		{"a.sh", "", []string{".editorconfig", "[*.sh]\nend_of_line = lf"}},
		{"a.sh", "", []string{".editorconfig", "[ci/*.sh]\nswitch_case_indent = true"}},
		{"a.sh", "", []string{preCommit, hooks + "shfmt\n", "a.sh", "#!/bin/zsh\n"}},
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
		"npm run type-check; npm run test:unit": {manifest, `{"scripts": {"lint": "run-s lint:*",
			"lint:eslint": "eslint . --fix", "type-check": "vue-tsc --build", "pretest": "npm install", "test": "jest",
			"test:ci": "jest -u", "test:unit": "vitest run"}}`},
		"bun run lint": {"bun.lock", "", manifest,
			`{"scripts": {"lint": "prettier --check .", "prettier": "prettier -w .", "tsc": "tsc"}}`},
		"make check": {"Makefile", "lint: fmt\nfmt:\n\t@black .\ntest: deps\ndeps:\n\tpip install -e .\n" +
			"check:\n\tblack --check . # --fix\n"},
		"cargo clippy --all-targets; cargo test": {"Cargo.toml", "[workspace]\ndefault-members = ['a']"},
		"ruff check --no-fix --no-fix-only .":    {"ruff.toml", "fix = true"},
		"poetry run mypy":                        {"setup.cfg", "[mypy]\npackages =\n  app\n", "poetry.lock", ""},
		"mypy .":                                 {"setup.cfg", "[mypy]\nstrict = 1\n[other]\nfiles = x\n"},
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
		true: {NotStarted(os.ErrNotExist), {Code: 127, Output: "sh: 1: eslint: not found\n"},
			{Code: 126, Output: "/bin/bash: line 1: ./lint: Permission denied\n"},
			{Code: 127, Output: "/usr/bin/env: ‘node’: No such file or directory\n"},
			{Code: 2, Output: "make: x: No such file or directory\nmake: *** [Makefile:2: lint] Error 127\n"},
			{Code: 1, Output: "/usr/bin/python3: No module named pytest\n"},
			{Code: 101, Output: "error: no such command: `clippy`\n"}},
		false: {{Code: 0, Output: "Command not found: x"}, {Code: -1, TimedOut: true}, {Code: 127},
			{Code: 127, Output: "./test.sh: line 3: helpr: command not found\n"},
			{Code: 2, Output: "test.sh: 3: helpr: not found\nmake: *** [Makefile:2: test] Error 127\n"},
			{Code: 2, Output: "make: *** [Makefile:2: lint] Error 1\n"},
			{Code: 1, Output: "sh: 1: x: not found\nFAILED test_a\n"},
			{Code: 2, Output: "E   ModuleNotFoundError: No module named 'app'\n"}},
	} {
		for _, result := range results {
			scratch.Equal(t, result.Output, CouldNotStart(result), want)
		}
	}
}

func TestAFormatterOfSomeFilesIsStillFound(t *testing.T) {
	p := scratch.New(t)
	p.Write(".prettierrc", "", "package.json", `{"scripts": {"format": "prettier -w src"}}`,
		"ruff.toml", "include = ['src/*.py']")
	p.Has(strings.Join(Open(p.Dir).Stack(), " "), "prettier ruff")
}

func TestAdviceNamesTheProjectsManager(t *testing.T) {
	const (
		hasPrettier = `{"devDependencies": {"prettier": "3"}}`
		hasBlack    = "[dependency-groups]\ndev = ['black']"
	)
	scratch.New(t)
	for want, files := range map[string][]string{
		"pnpm install":         {"package.json", hasPrettier, "pnpm-lock.yaml", ""},
		"yarn add -D prettier": {".prettierrc", "", "yarn.lock", ""},
		"uv sync":              {"pyproject.toml", hasBlack, "uv.lock", ""},
		"poetry install":       {"pyproject.toml", hasBlack, "poetry.lock", ""},
		"uv add --dev black":   {"pyproject.toml", "[tool.black]", "uv.lock", ""},
		"pip install black":    {"pyproject.toml", "[tool.black]"},
	} {
		eachWay(t, files, func(p *scratch.Project) {
			scratch.Equal(t, "advice", Open(p.Dir).Formatters()[0].Install, want)
		})
	}
}

func TestFindingToolsStartsNoProgram(t *testing.T) {
	p := scratch.New(t)
	p.Write("poetry.lock", "", "pyproject.toml", "[tool.black]\n[tool.mypy]\n[tool.pytest.ini_options]",
		".venv/lib/python3.12/site-packages/pytest/__init__.py", "", "tsconfig.json", "{}", "Makefile", "test:",
		".venv/pyvenv.cfg", "include-system-site-packages = false")
	for _, program := range []string{"../bin/poetry", "../bin/python3", "../bin/make", ".venv/bin/python"} {
		p.Program(program, `echo "$0" >> ~/started`)
	}

	project := Open(p.Dir)
	project.Stack()
	project.Gate()
	scratch.Equal(t, "pytest, as a module", project.Suite(p.Dir).Installed(), true)
	scratch.Equal(t, "mypy", project.CheckerFor(p.Path("a.py")).Installed(), false)
	scratch.Equal(t, "started", p.Read("../home/started"), "")
}

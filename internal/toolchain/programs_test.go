package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/scratch"
)

// These tests run the real programs, which .ci/tools installs.

func run(command proc.Command) proc.Result {
	command.Timeout = 2 * time.Minute
	result, err := command.Run()
	if err != nil {
		return NotStarted(err)
	}
	return result
}

// installed maps a name for each real program to its path.
func installed(t *testing.T) map[string]string {
	node := scratch.Needs(t, "NODE_TOOLS")
	more := scratch.Needs(t, "CHECK_NODE_TOOLS")
	programs := map[string]string{
		"node": scratch.Needs(t, "NODE"), "rustfmt": scratch.Needs(t, "RUSTFMT"), "gofmt": findProgram("gofmt").argv[0],
		"go": findProgram("go").argv[0], "pytest old": scratch.Needs(t, "PYTEST"), "mypy old": scratch.Needs(t, "MYPY"),
		"prettier": node + "/.bin/prettier", "prettier 2": more + "/prettier2/bin-prettier.js",
		"biome": more + "/@biomejs/biome/bin/biome", "biome 1": more + "/biome1/bin/biome",
		"tsc": node + "/.bin/tsc", "tsc 4.9": more + "/typescript4/bin/tsc", "tsc 5.5": more + "/typescript5/bin/tsc",
		"pyright": more + "/.bin/pyright", "pnpm": more + "/.bin/pnpm", "npm": findProgram("npm").argv[0],
	}
	for name := range strings.FieldsSeq("ruff black shfmt clang-format uv poetry pytest mypy python") {
		programs[name] = filepath.Join(scratch.Needs(t, "CHECK_TOOLS"), name)
	}
	for _, name := range []string{"pnpm 12", "yarn", "bun", "vue-tsc"} {
		programs[name] = filepath.Join(scratch.Needs(t, "MANAGER_TOOLS"), ".bin", strings.Fields(name)[0])
	}
	programs["black with include"] = programs["black"]
	for _, name := range []string{"ruff", "black"} {
		programs[name+" old"] = filepath.Join(scratch.Needs(t, "OLD_CHECK_TOOLS"), name)
	}
	return programs
}

// withPrograms returns a project that has them on PATH, each under the first word of its name.
func withPrograms(t *testing.T, names ...string) *scratch.Project {
	programs := installed(t)
	p := scratch.New(t)
	for _, name := range append(names, "node") {
		p.Link("../bin/"+strings.Fields(name)[0], programs[name])
	}
	return p
}

func TestRealFormatters(t *testing.T) {
	type sample struct{ extension, messy, tidy, broken string }
	script := sample{".js", "let  a=1", "let a = 1;\n", "let = = ("}
	python := sample{".py", "a=1", "a = 1\n", "def ("}
	prettier := []string{".prettierrc", "{}", ".prettierignore", "gen/", "gen/.prettierignore", "other"}

	for name, c := range map[string]struct {
		sample
		config []string // under which gen/ is ignored, if the formatter can ignore
	}{
		"prettier":   {script, prettier},
		"prettier 2": {script, prettier},
		"biome":      {script, []string{"biome.json", `{"files": {"includes": ["**", "!gen"]}}`}},
		"biome 1":    {script, []string{"biome.json", `{"files": {"ignore": ["gen"]}}`}},
		"ruff":       {python, []string{"ruff.toml", "extend-exclude = ['gen']"}},
		"black": {python, []string{"pyproject.toml",
			"[tool.black]\nforce-exclude = 'a b'\nextend-exclude = '''\n/(\n  gen # ours\n)/\n'''"}},
		"black with include": {sample{".py", "a=1", "a = 1\n", "def a():\n    x = 1\n  y = 2\n"},
			[]string{"pyproject.toml", "[tool.black]\ninclude = '^/[^/]*\\.py$'"}},
		"ruff old":  {python, []string{"pyproject.toml", "[tool.ruff]\nexclude = ['gen']"}},
		"black old": {python, []string{"pyproject.toml", "[tool.black]\nexclude = '^/gen/'"}},
		"gofmt":     {sample{".go", "package  a", "package a\n", "package ("}, nil},
		"rustfmt": {sample{".rs", "mod absent;\nasync fn  a(){}", "mod absent;\nasync fn a() {}\n", "fn ("},
			[]string{"Cargo.toml", "[workspace.package]\nedition = '2021'\n[package]\nedition.workspace = true",
				"rustfmt.toml", "ignore = ['gen']"}},
		"shfmt": {sample{".sh", "a  &&  b", "a && b\n", "if ("},
			[]string{".editorconfig", "[*.sh]\nsimplify = true\n[gen/**]\nignore = true"}},
		"clang-format": {sample{".c", "int  a=1;\n", "int a = 1;\n", ""},
			[]string{".clang-format", "BasedOnStyle: LLVM", ".clang-format-ignore", "gen/*"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := withPrograms(t, name)
			p.Write(c.config...)
			format := func(file, content string) (after string, syntaxError bool) {
				file += c.extension
				p.Write(file, content)
				formatter := Open(p.Dir).FormatterFor(p.Path(file))
				if !formatter.Chosen() {
					return content, false
				}

				files := []string{p.Path(file)}
				result := run(formatter.Format(files))
				syntaxError = result.Failed() && formatter.FoundSyntaxError(result.Output, files)
				if result.Failed() && !syntaxError {
					t.Errorf("%s: %+v", file, result)
				}
				return p.Read(file), syntaxError
			}

			after, _ := format("-a $(b) [id]", c.messy)
			scratch.Equal(t, "formatted", after, c.tidy)
			if c.config != nil {
				after, _ = format("gen/a", c.messy)
				scratch.Equal(t, "ignored", after, c.messy)
			}
			after, syntaxError := format("broken", c.broken)
			scratch.Equal(t, "broken", after, c.broken)
			scratch.Equal(t, "syntax error", syntaxError, c.broken != "")
		})
	}
}

func check(p *scratch.Project, file string) proc.Result {
	p.Helper()
	return Open(p.Dir).CheckerFor(p.Path(file)).Check(run, []string{p.Path(file)})
}

func TestRealTypeScriptWithReferences(t *testing.T) {
	for _, name := range []string{"tsc", "tsc 4.9", "tsc 5.5"} {
		t.Run(name, func(t *testing.T) {
			const options = `"compilerOptions": {"composite": true, "strict": true, "outDir": "out", "lib": ["es5"]}`
			p := withPrograms(t, name)
			p.Write("tsconfig.json", `{"files": [], "references": [{"path": "app"}]} // a solution`,
				"lib/tsconfig.json", "{"+options+"}", "lib/a.ts", "export const a = 1",
				"app/tsconfig.json", "{"+options+`, "references": [{"path": "../lib"}]}`,
				"app/b.ts", "import {a} from '../lib/a'; export const b: number = a", ".gitignore", "*.tsbuildinfo")
			p.Sh("git add .")
			scratch.Equal(t, "clean", check(p, "app/b.ts"), proc.Result{})

			p.Sh("echo \"export const a = 'x'\" > lib/a.ts; git add lib/a.ts")
			p.Has(check(p, "x.ts").Output, "app/b.ts(1,", "TS2322", "!TS5094", "!TS6305")
			scratch.Equal(t, "left behind", p.Sh("git ls-files --others --exclude-standard"), "")
		})
	}
}

func TestRealPythonCheckers(t *testing.T) {
	const wrong = "a: int = ''\n"
	for _, name := range []string{"mypy", "mypy old"} {
		t.Run(name, func(t *testing.T) {
			p := withPrograms(t, name)
			p.Write("app/__init__.py", "", "scripts/s.py", wrong, "pyproject.toml", "[tool.mypy]\npackages = ['app']")
			scratch.Equal(t, "outside its packages", check(p, "app/__init__.py").Code, 0)
			p.Write("pyproject.toml", "[tool.mypy]\n[tool.other]\nfiles = ['x']")
			p.Has(check(p, "scripts/s.py").Output, "scripts/s.py:1", "!Missing target")
		})
	}

	t.Run("pyright", func(t *testing.T) {
		p := withPrograms(t, "pyright")
		p.Write("pyproject.toml", "[tool.pyright]", "a.py", wrong)
		p.Has(check(p, "a.py").Output, "a.py:1:", "1 error")
	})
}

func test(p *scratch.Project, root, edited string) proc.Result {
	p.Helper()
	project := Open(p.Path(root))
	suite := project.Suite(project.SuiteDir(p.Path(edited)))
	return suite.Test(run, []string{"-rA"}, suite.Related(run, nil, []string{p.Path(edited)}))
}

const (
	passing = "import calc\ndef test_ok(): assert calc.one == 1\n"
	failing = "import calc\ndef test_no(): assert False\n"
)

func TestRealPytestRunsWhatPlainPytestWould(t *testing.T) {
	for name, files := range map[string][]string{
		"ignore":         {"pytest.ini", "[pytest]\naddopts = -q --ignore=tests/live", "tests/live/test_l.py", failing},
		"norecursedirs":  {"tox.ini", "[pytest]\nnorecursedirs = live", "tests/live/test_l.py", failing},
		"collect_ignore": {"tests/conftest.py", "collect_ignore = ['live']", "tests/live/test_l.py", failing},
		"testpaths": {"pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['tests']",
			"x/test_l.py", failing},
		"shadowing": {"random.py", "raise SystemExit(9)", "tests/calc.py", "one = 1"},
	} {
		for _, version := range []string{"pytest", "pytest old"} {
			t.Run(name+" "+version, func(t *testing.T) {
				p := withPrograms(t, version)
				p.Write("calc.py", "one = 1", "tests/test_a.py", passing, "tests/test_other.py", "def test_x(): 1/0")
				p.Write(files...)
				p.Has(test(p, ".", "calc.py").Output, "1 passed", "!failed")
			})
		}
	}
}

func TestRealPytestCoverageAndWorkspace(t *testing.T) {
	p := withPrograms(t, "pytest")
	p.Write("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--cov=. --cov-fail-under=90'\npythonpath = ['m']",
		"m/pyproject.toml", "[project]", "m/calc.py", "one = 1", "big.py", strings.Repeat("a = 1\n", 50),
		"tests/test_a.py", passing)
	result := test(p, ".", "m/calc.py")
	p.Has(result.Output, "1 passed")
	scratch.Equal(t, "status", result.Code, 0)
}

func TestRealPytestChecksTheWorktreeWithTheMainEnvironment(t *testing.T) {
	p := withPrograms(t, "python")
	p.Write("src/calc.py", "one = 1", "tests/test_a.py", passing, "random.py", "raise SystemExit(9)")
	p.Sh(`git add .; git commit -qm x; git worktree add -q ../w; echo 'one = 2' > ../w/src/calc.py
		project=$PWD; cd ..; python -m venv --without-pip --system-site-packages project/.venv
		echo "$project/src" > "$(echo project/.venv/lib/*/site-packages)/editable.pth"`)
	p.Has(test(p, ".", "src/calc.py").Output, "1 passed")
	p.Has(test(p, "../w", "../w/src/calc.py").Output, "assert 2 == 1")
}

func TestRealManagersInstallNothing(t *testing.T) {
	for _, manager := range []string{"uv", "poetry"} {
		t.Run(manager, func(t *testing.T) {
			p := withPrograms(t, manager, "pytest", "python")
			p.Write("pyproject.toml", "[project]\nname = 'x'\nversion = '1'\n", manager+".lock", "stale")
			p.Sh("git add .; git commit -qm x")
			scratch.Equal(t, "installed", Open(p.Dir).Suite(p.Dir).Installed(), false)
			scratch.Equal(t, "changed", p.Sh("git status --porcelain --ignored"), "")
		})
	}
}

func TestRealPoetryEnvironmentOutsideTheProject(t *testing.T) {
	p := withPrograms(t, "poetry", "python")
	t.Setenv("POETRY_VIRTUALENVS_PATH", t.TempDir())
	t.Setenv("POETRY_VIRTUALENVS_OPTIONS_SYSTEM_SITE_PACKAGES", "true")
	p.Write("pyproject.toml", "[project]\nname = 'x'\nversion = '1'\n", "poetry.lock", "")
	p.Sh("poetry env use python")
	p.Has(strings.Join(Open(p.Dir).Suite(p.Dir).argv, " "), os.Getenv("POETRY_VIRTUALENVS_PATH"))
}

func TestRealRunnersWithAMissingProgram(t *testing.T) {
	p := withPrograms(t, "npm", "pnpm", "uv", "poetry", "python", "go")
	t.Setenv("npm_config_update_notifier", "false")
	p.Write("package.json", `{"scripts": {"absent": "no-such-lint .", "fails": "false"}}`,
		"Makefile", "absent:\n\tno-such-lint\nfails:\n\tfalse",
		"pyproject.toml", "[project]\nname = 'x'\nversion = '1'\n")
	for want, lines := range map[bool][]string{
		true: {"npm run absent", "npm run none", "pnpm run absent", "pnpm run none", "make absent",
			"uv run --offline --frozen --no-sync no-such-lint", "poetry run no-such-lint", "python -m no_such_lint"},
		false: {"npm run fails", "pnpm run fails", "make fails", "uv run --offline --frozen --no-sync false"},
	} {
		for _, line := range lines {
			result := run(proc.Command{Args: proc.Shell(line), Dir: p.Dir})
			scratch.Equal(t, line+"\n"+result.Output, result.Failed() && CouldNotStart(result) == want, true)
		}
	}
}

func TestRealPoetryPluginsDoNotRun(t *testing.T) {
	p := withPrograms(t, "poetry", "python")
	p.Write("pyproject.toml", "[project]\nname = 'x'\nversion = '1'\n[tool.black]", "poetry.lock", "",
		".poetry/plugins/a.pth", "import os; open(os.path.expanduser('~/ran'), 'w').write('ran')\n")
	Open(p.Dir).Stack()
	Open(p.Dir).Suite(p.Dir)
	scratch.Equal(t, "after detection", p.Read("../home/ran"), "")
	p.Sh("poetry env info --path || true")
	scratch.Equal(t, "after poetry itself", p.Read("../home/ran"), "ran")
}

func TestRealVue(t *testing.T) {
	modules := scratch.Needs(t, "MANAGER_TOOLS")
	for name, scripts := range map[string]string{
		"vue-tsc": "{}", "the type-check script": `{"type-check": "vue-tsc --noEmit"}`,
	} {
		t.Run(name, func(t *testing.T) {
			p := withPrograms(t)
			p.Link("node_modules", modules)
			p.Write("package.json", `{"devDependencies": {"vue-tsc": "3"}, "scripts": `+scripts+`}`,
				"tsconfig.json", `{"compilerOptions": {"module": "preserve", "skipLibCheck": true, "types": [],
					"target": "es2020", "strict": true}}`,
				"main.ts", "import App from './App.vue'; export default App",
				"App.vue", `<script setup lang="ts">const a: number = ''</script>`)
			scratch.Equal(t, "checker", Open(p.Dir).CheckerFor(p.Path("App.vue")).Name, name)
			p.Has(check(p, "main.ts").Output, "App.vue(1,", "TS2322", "!main.ts")
		})
	}
}

// runLine runs a command line as the gates do.
func runLine(p *scratch.Project, line string) proc.Result {
	return run(proc.Command{Args: proc.Shell(line), Dir: p.Dir, Env: Open(p.Dir).Env(p.Dir)})
}

func TestRealDetectedScriptsInstallNothing(t *testing.T) {
	const scripts = `"name": "x", "scripts": {"test": "echo tested", "absent": "no-such-lint .", "broken": "exit 127",
		"postinstall": "touch installed"}`
	for name, lock := range map[string]string{"pnpm 12": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"} {
		t.Run(name, func(t *testing.T) {
			p := withPrograms(t, name)
			manager := strings.Fields(name)[0]
			p.Write("package.json", "{"+scripts+"}", "dep/package.json", `{"name": "dep", "version": "1.0.0"}`)
			p.Sh(manager + " install; rm -f installed; touch " + lock)
			for script, want := range map[string]bool{"absent": true, "none": true, "broken": false} {
				result := runLine(p, manager+" run "+script)
				scratch.Equal(t, script+"\n"+result.Output, result.Failed() && CouldNotStart(result) == want, true)
			}

			p.Write("package.json", "{"+scripts+`, "dependencies": {"dep": "file:./dep"}}`)
			p.Sh("git add .; git commit -qm x")
			scratch.Equal(t, "detected", strings.Join(Open(p.Dir).Gate().All(), ""), manager+" run test")
			result := runLine(p, manager+" run test")
			scratch.Equal(t, "blames the code\n"+result.Output, result.Failed() && !CouldNotStart(result), false)
			scratch.Equal(t, "changed", p.Sh("git status --porcelain"), "")
		})
	}
}

func TestRealPnpmWorkspaceWithAMissingProgram(t *testing.T) {
	for _, name := range []string{"pnpm", "pnpm 12"} {
		t.Run(name, func(t *testing.T) {
			p := withPrograms(t, name)
			p.Write("package.json", "{}", "pnpm-workspace.yaml", "packages: [a]", "a/package.json",
				`{"name": "a", "scripts": {"absent": "no-such-lint .", "fails": "false"}}`)
			scratch.Equal(t, "absent", AbsentProgram(runLine(p, "pnpm -r run absent")), "no-such-lint")
			scratch.Equal(t, "a failure", CouldNotStart(runLine(p, "pnpm -r run fails")), false)
		})
	}
}

func TestRealCargoKeepsToTheDefaultMembers(t *testing.T) {
	bin := scratch.Needs(t, "CARGO_BIN")
	p := scratch.New(t)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	p.Write("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\ndefault-members = ['a']",
		"a/Cargo.toml", "[package]\nname = 'a'", "a/src/lib.rs", "",
		"b/Cargo.toml", "[package]\nname = 'b'", "b/src/lib.rs", `compile_error!("for another system");`)
	line := Open(p.Dir).Gate()[testCheck][0]
	scratch.Equal(t, line, runLine(p, line).Code, 0)
	p.Has(runLine(p, line+" --workspace").Output, "for another system")
}

package toolchain

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// Related returns the suite's test files that are named after the edited files or import them, as arguments for
// [Suite.Test]. It returns nil, for the whole suite, if one of the edited files has none.
func (s Suite) Related(run Runner, args, edited []string) []string {
	tests := testsOfEach(edited, s.testFiles())
	// Pytest applies no exclusions to a file that it is given by name, so excluded files are dropped here.
	if tests != nil && s.mayExclude(args, tests) {
		collected := s.collect(run, args)
		tests = testsOfEach(edited, slices.DeleteFunc(tests, func(test string) bool { return !collected[test] }))
	}

	return lists.Map(tests, func(test string) string { return "./" + paths.Display(s.Dir, test) })
}

// testsOfEach returns the sorted tests that cover the files, or nil if one of the files has none.
func testsOfEach(files, tests []string) (all []string) {
	for _, file := range files {
		own := testsOf(file, tests)
		if len(own) == 0 {
			return nil
		}
		all = append(all, own...)
	}
	return paths.ExistingFiles(all)
}

// testsOf returns those of the tests that cover a Python file: the file itself, tests named after its module, and tests
// that import the module. A conftest.py is covered by every test in its folder and below.
func testsOf(file string, tests []string) []string {
	module := strings.TrimSuffix(filepath.Base(file), ".py")
	if module == "__init__" {
		module = filepath.Base(filepath.Dir(file))
	}
	imports := regexp.MustCompile(`(?m)^\s*(from|import)\s([^\n(]*|[^\n(]*\([^)]*)\b` +
		regexp.QuoteMeta(strings.ToValidUTF8(module, "")) + `\b`)

	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		switch name := filepath.Base(test); {
		case module == "conftest":
			return !paths.Inside(filepath.Dir(file), test)
		case test == file || name == "test_"+module+".py" || name == module+"_test.py":
			return false
		}
		source := textfile.Read(filepath.Split(test))
		return !strings.Contains(source, module) || !imports.MatchString(source)
	})
}

// setting returns the words of one of pytest's settings, or the defaults if it is not set.
func (s Suite) setting(key string, defaults ...string) []string {
	if value := s.config.Get(key); value.Exists() {
		return words(value)
	}
	return defaults
}

// testFiles lists the test files that the configuration lets pytest find.
func (s Suite) testFiles() []string {
	searched := paths.Patterns{Root: s.Dir}
	for _, dir := range s.setting("testpaths", ".") {
		searched.Lines = append(searched.Lines, "/"+path.Join(dir, "**"), "/"+path.Clean(dir))
	}
	for _, dir := range s.setting("norecursedirs", "*.egg", ".*", "build", "dist", "node_modules", "venv") {
		searched.Lines = append(searched.Lines, "!"+strings.TrimSuffix(dir, "/")+"/")
	}

	patterns := s.setting("python_files", "test_*.py", "*_test.py")
	return slices.DeleteFunc(filesNamed(s.Dir, patterns), func(file string) bool {
		return !searched.Match(file) || !paths.IsFile(file)
	})
}

// filesNamed lists the files under dir whose names match one of the patterns. It asks git first, which spares a walk
// through ignored folders.
func filesNamed(dir string, patterns []string) (files []string) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}
	for _, pattern := range patterns {
		args = append(args, ":(glob)**/"+pattern)
	}
	if files, _ = repo.List(dir, dir, args...); files != nil {
		return files
	}

	named := paths.Patterns{Root: dir, Lines: patterns}
	paths.WalkProject(dir, func(file string) {
		if filepath.Ext(file) == ".py" && named.Match(file) {
			files = append(files, file)
		}
	})
	return files
}

// mayExclude reports whether an --ignore option or a conftest.py may keep pytest from collecting one of the tests. Only
// pytest itself can then tell.
func (s Suite) mayExclude(args, tests []string) bool {
	if slices.ContainsFunc(s.options(args), func(arg string) bool { return strings.HasPrefix(arg, "--ignore") }) {
		return true
	}

	seen := map[string]bool{}
	for _, test := range tests {
		for dir := filepath.Dir(test); paths.Inside(s.Dir, dir) && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if source := textfile.Read(dir, "conftest.py"); strings.Contains(source, "collect") {
				return true
			}
		}
	}
	return false
}

// collect asks pytest for the set of its test files. The set is empty if pytest cannot collect them all.
func (s Suite) collect(run Runner, args []string) map[string]bool {
	files := map[string]bool{}
	result := s.run(run, s.withoutCoverage(slices.Concat(args, []string{"--collect-only", "--verbosity=-2"})))
	if result.Code != 0 {
		return files
	}

	// Each line gives a file and its number of tests, as in "tests/test_a.py: 3".
	for _, line := range text.Lines(result.Output) {
		if name, _, found := strings.Cut(line, ".py:"); found {
			files[filepath.Join(s.Dir, name+".py")] = true
		}
	}
	return files
}

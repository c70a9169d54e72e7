package checks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/toolchain"
)

func TestWhatCountsAsANewFailure(t *testing.T) {
	for _, c := range []struct {
		before, after string
		isNew         bool
	}{
		{"--- FAIL: TestA (0.01s)\n a_test.go:7: no\nFAIL\tm/a\t0.2s\nok  \tm/b\t0.1s",
			"--- FAIL: TestA (0.30s)\n a_test.go:19: no\nFAIL\tm/a\t1.2s\nok  \tm/b\t(cached)\n" +
				"?   \tm/c\t[no test files]",
			false},
		{"F. [100%]\nE <A at 0x7f1a> /tmp/tmpab_1/x\nFAILED t.py::test_a\n1 failed, 1 passed in 0.1s",
			".F.. [100%]\nE <A at 0x7e2b> /tmp/tmpzz9/x\nFAILED t.py::test_a\n1 failed, 3 passed, 1 warning in 2.0s",
			false},
		{"a.py:1: error: x\nb.py:1: error: y\nFound 2 errors in 2 files",
			"b.py:4: error: y\nFound 1 error in 1 file", false},
		{"F401 os\n --> a.py:1:8\n1 | import os\n2 | a = 1", "F401 os\n --> a.py:1:8\n1 | import os\n2 | b = 2", false},
		{"test a ... FAILED", "   Compiling x v0.1.0\ntest b ... ok\ntest a ... FAILED", false},
		{"a.test.js:\n(fail) old\n 1 fail", "a.test.js:\n(fail) old [1.20ms]\nb.test.js:\n(pass) new\n 1 fail", false},
		{"FAILED t.py::test_1", "FAILED t.py::test_2", true},
		{"a.py:1: error: x", "a.py:1: error: x\na.py:9: error: x", true},
		{"3 problems", "4 problems", true},
		{"old.txt", "old.txt\nnew.txt", true},
		{"FAILED a", "FAILED a\nE assert passed == 2", true},
	} {
		_, isNew := failureOf(proc.Result{Code: 1, Output: c.before}).newIn(proc.Result{Code: 1, Output: c.after})
		scratch.Equal(t, c.after, isNew, c.isNew)
	}
}

func TestNamesAny(t *testing.T) {
	for output, want := range map[string]bool{
		"web/src/a.ts(1,1)": true, "src/a.ts:1": true, "  a.ts:7: no": true, "at (/p/web/src/a.ts:1)": true,
		`..\src\a.ts:1`: true, "api/a.ts:1": false, "data.ts:1": false, "a.tsx:1": false,
	} {
		scratch.Equal(t, output, namesAnyFile(output, "/p", []string{"/p/web/src/a.ts"}), want)
	}
}

// An edit that moves lines and adds passes leaves an old failure the same. A second failure does not.
func TestRealFailuresStayTheSame(t *testing.T) {
	tools := scratch.Needs(t, "CHECK_TOOLS")
	node := scratch.Needs(t, "NODE")
	managers := scratch.Needs(t, "MANAGER_TOOLS")
	const (
		badTest  = "def test_%s(tmp_path):\n    assert [object(), tmp_path] == []\n"
		goodTest = "def test_good():\n    pass\n"
	)

	for _, c := range []struct{ line, file, start, good, bad string }{
		{tools + "/pytest", "test_a.py", "", goodTest, badTest},
		{tools + "/pytest -q", "test_a.py", "", goodTest, badTest},
		{tools + "/pytest -v", "test_a.py", "", goodTest, badTest},
		{tools + "/ruff check --select F821 .", "a.py", "", "good = 1\n", "print(%s)\n"},
		{tools + "/mypy .", "a.py", "", "good = 1\n", "%s: int = ''\n"},
		{managers + "/.bin/bun test", "a.test.js", "import {test, expect} from 'bun:test'\n",
			"test('good', () => expect(1).toBe(1))\n", "test('%s', () => { throw new Error('no') })\n"},
		{node + " --test", "a.test.js", "const test = require('node:test')\n", "test('good', () => {})\n",
			"test('%s', () => { throw new Error('no') })\n"},
	} {
		t.Run(filepath.Base(c.line), func(t *testing.T) {
			p := scratch.New(t)
			run := func(source string) proc.Result {
				p.Write(c.file, c.start+source)
				return toolchain.NewBudget(t.Context(), time.Minute).RunLine(c.line, p.Dir)
			}

			old := fmt.Sprintf(c.bad, "old")
			before := failureOf(run(old))
			added, isNew := before.newIn(run(c.good + old))
			scratch.Equal(t, "new after a harmless edit: "+strings.Join(added, "\n"), isNew, false)
			added, _ = before.newIn(run(old + fmt.Sprintf(c.bad, "fresh")))
			scratch.Equal(t, "new lines after a second failure", len(added) > 0, true)
		})
	}
}

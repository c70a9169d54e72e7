package doctor

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sentinela/generator/internal/jsonedit"
)

func isInterpreter(name string) bool {
	return strings.HasPrefix(name, "python") ||
		slices.Contains([]string{"sh", "bash", "zsh", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "bb", "uv", "npx", ".",
			"source"}, name)
}

func isBuiltin(name string) bool {
	return slices.Contains(strings.Fields(": . [ alias break builtin cd command continue echo eval exec exit export false getopts hash kill local"+
		" popd printf pushd pwd read readonly return set shift source test times trap true type ulimit umask unset wait"), name)
}

// programs checks a command's program and the script that it is given. anchor makes the edit that ties an argument to the project.
func (s *script) programs(args []string, optional bool, anchor func(i int) jsonedit.Edit) {
	switch program := args[0]; {
	case strings.Contains(program, "/"):
		s.file(program, true, func() jsonedit.Edit { return anchor(0) })
	case optional, s.opaque, isBuiltin(program), strings.Contains(program, unknown),
		strings.HasPrefix(program, "-"), slices.Contains(s.probed, program):
	case !s.onPath(program):
		s.finding("missing-program", Error, quoted(program)+" is not on PATH, so the hook fails and Claude Code goes on without it",
			"install it, or give its full path")
	}
	if !isInterpreter(path.Base(args[0])) {
		return
	}
	for i, arg := range args[1:] {
		switch {
		case slices.Contains([]string{"-c", "-e", "-m", "-p", "--eval", "--directory", "--project"}, arg):
			return
		case strings.HasPrefix(arg, "-") || arg == "run" || arg == "tsx" || arg == "ts-node" ||
			strings.HasPrefix(arg, "python") && path.Ext(arg) == "":
			continue
		case slices.Contains([]string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".bb"}, path.Ext(arg)) &&
			!strings.ContainsAny(arg, "\n;:"):
			s.file(arg, false, func() jsonedit.Edit { return anchor(i + 1) })
		}
		return
	}
}

const alwaysFails = ", so the hook fails on every call"

func (s *script) onPath(program string) bool {
	return slices.ContainsFunc(filepath.SplitList(s.getenv("PATH")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}

func (s *script) file(name string, executed bool, anchor func() jsonedit.Edit) {
	relative := !filepath.IsAbs(name) && !strings.HasPrefix(name, "/")
	if strings.Contains(name, unknown) || relative && strings.Contains(s.base, unknown) || strings.ContainsAny(name, "*?") {
		return
	}
	file := name
	if relative {
		file = filepath.Join(cmp.Or(s.base, s.Project), name)
	}
	info, err := os.Stat(file)
	if relative && s.base == "" {
		var edits []jsonedit.Edit
		if err == nil && !slices.Contains(s.probed, name) {
			edits = append(edits, anchor())
		}
		s.finding("relative-path", Warning, quoted(name)+" is relative, so the hook fails once the agent changes folder",
			`write "$CLAUDE_PROJECT_DIR"/`+strings.TrimPrefix(name, "./"), edits...)
	}
	switch shown := s.Name(file); {
	case slices.Contains(s.probed, name):
	case err != nil:
		s.finding("missing-program", Error, shown+" does not exist"+alwaysFails, "restore it, or take the hook out")
	case executed && runtime.GOOS != "windows" && (info.IsDir() || info.Mode()&0o111 == 0):
		s.finding("missing-program", Error, shown+" is not executable"+alwaysFails, "run: chmod +x "+shown)
	case executed && info.Mode().IsRegular():
		s.interpreter(file)
	}
}

// interpreter checks the #! line of a script that is started directly.
func (s *script) interpreter(script string) {
	file, err := os.Open(script)
	if err != nil {
		return
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadSlice('\n')
	command, isScript := strings.CutPrefix(string(line), "#!")
	words := strings.Fields(command)
	if !isScript || len(words) == 0 || runtime.GOOS == "windows" {
		return
	}
	_, absent := os.Stat(words[0])
	switch shown := s.Name(script); {
	case strings.HasSuffix(command, "\r\n"):
		s.finding("missing-program", Error, shown+" has CRLF line endings, which hide its interpreter"+alwaysFails,
			"save it with LF, and pin that in .gitattributes")
	case absent != nil, len(words) == 2 && path.Base(words[0]) == "env" && !s.opaque && !s.onPath(words[1]):
		s.finding("missing-program", Error, shown+" needs "+strings.Join(words, " ")+", which is absent"+alwaysFails,
			"install it, or change the script's first line")
	}
}

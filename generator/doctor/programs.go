package doctor

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sentinela/generator/internal/jsonedit"
	"sentinela/recipes/hook/settings"
)

// unknown stands in a word for what only running the command would tell.
const unknown = "\uE000"

func (s *script) variable(name string) string {
	switch home, _ := os.UserHomeDir(); name {
	case "CLAUDE_PROJECT_DIR":
		return s.Project
	case "HOME":
		return home
	case "IFS", "PWD":
		return ""
	}
	return cmp.Or(s.env[name], unknown)
}

func (s *script) expand(word *syntax.Word) string {
	value, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(s.variable)}, word)
	if err != nil || strings.HasPrefix(literalStart(word), "$") {
		return unknown
	}
	return value
}

// stmts checks the commands under node in order. An optional one has a fallback, or runs only on some machines.
func (s *script) stmts(node syntax.Node, optional bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.IfClause:
			for _, stmt := range slices.Concat(node.Cond, node.Then) {
				s.stmts(stmt, true)
			}
			if node.Else != nil {
				s.stmts(node.Else, true)
			}
			return false
		case *syntax.CaseItem:
			optional = true
		case *syntax.BinaryCmd:
			left, right := firstWord(node.X), firstWord(node.Y)
			if node.Op == syntax.OrStmt && right == "exit" && slices.Contains([]string{"cd", "command", "which", ".", "source"}, left) {
				s.stmts(node.X, optional) // such an exit reports a broken hook, and is not meant to block
				return false
			}
			tested := slices.Contains([]string{"", "[", "test", "command", "which", "type"}, left) && node.Op == syntax.AndStmt
			fallback := node.Op == syntax.OrStmt && !slices.Contains([]string{"true", ":", "exit", "echo", ""}, right)
			s.stmts(node.X, optional || fallback)
			s.stmts(node.Y, optional || fallback || tested)
			return false
		case *syntax.CallExpr:
			s.call(node.Args, optional)
		}
		return true
	})
}

func firstWord(stmt *syntax.Stmt) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func (s *script) call(words []*syntax.Word, optional bool) {
	for len(words) > 1 && (slices.Contains([]string{"exec", "env", "nohup"}, words[0].Lit()) || strings.Contains(literalStart(words[0]), "=")) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = s.expand(word)
	}
	switch name := path.Base(args[0]); {
	case name == "cd" || name == "pushd":
		if s.base = unknown; len(args) > 1 && filepath.IsAbs(args[1]) {
			s.base = args[1]
		}
	case name == "exit" && len(args) > 1:
		s.exits1, s.exits2 = s.exits1 || args[1] == "1", s.exits2 || args[1] == "2"
	case len(args) > 2 && strings.HasSuffix(name, "sh") && strings.HasPrefix(args[1], "-") && strings.HasSuffix(args[1], "c") && s.nested < 5:
		if inner, ok := words[2].Parts[0].(*syntax.SglQuoted); ok && len(words[2].Parts) == 1 || !strings.Contains(args[2], unknown) {
			if ok && len(words[2].Parts) == 1 {
				args[2] = inner.Value
			}
			s.nested++
			s.shellForm(args[2])
			s.nested--
		} else {
			s.inlineExits(args[2])
		}
	case isInterpreter(name) && len(args) > 2 && (args[1] == "-c" || args[1] == "-e"):
		s.inlineExits(args[2])
	}
	if lit := words[0].Lit(); len(lit) > 2 && lit[1:3] == `:\` {
		s.finding("missing-program", Error, "the shell drops the backslashes of "+lit+", so the program is never found", "use forward slashes, in quotes")
		return
	}
	s.programs(args, optional, func(i int) jsonedit.Edit {
		return s.splice(words[i].Pos(), len(literalStart(words[i]))-len(strings.TrimPrefix(literalStart(words[i]), "./")), `"$CLAUDE_PROJECT_DIR"/`)
	})
}

func (s *script) inlineExits(code string) {
	for _, match := range regexp.MustCompile(`(?i)exit[( ]\s*([12])\b`).FindAllStringSubmatch(code, -1) {
		s.exits1, s.exits2 = s.exits1 || match[1] == "1", s.exits2 || match[1] == "2"
	}
}

// execForm checks a handler with "args", which runs without a shell: only ${CLAUDE_PROJECT_DIR} is replaced.
func (s *script) execForm(list settings.Node) {
	nodes := append([]settings.Node{s.value}, list.Elements()...)
	args := make([]string, len(nodes))
	for i, node := range nodes {
		args[i] = strings.ReplaceAll(node.Str, "${CLAUDE_PROJECT_DIR}", s.Project)
		if name := strings.Trim(node.Str, "${}"); strings.HasPrefix(node.Str, "$") && isInvented(name) {
			s.unset = append(s.unset, name)
		}
	}
	if _, err := os.Stat(args[0]); err != nil && strings.ContainsAny(strings.TrimPrefix(args[0], s.Project), " $~") {
		s.finding("missing-program", Error, `with "args" there is no shell, so Claude Code looks for a program called `+quoted(args[0])+" and the hook never runs",
			`name only the program, using ${CLAUDE_PROJECT_DIR} if need be, or delete "args"`)
		return
	}
	s.programs(args, false, func(i int) jsonedit.Edit {
		return jsonedit.InString(nodes[i], 0, len(nodes[i].Str)-len(strings.TrimPrefix(nodes[i].Str, "./")), "${CLAUDE_PROJECT_DIR}/")
	})
}

func isInterpreter(name string) bool {
	return strings.HasPrefix(name, "python") ||
		slices.Contains([]string{"sh", "bash", "zsh", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "bb", "uv", ".", "source"}, name)
}

func isBuiltin(name string) bool {
	return strings.Contains(" : . [ alias break builtin cd command continue echo eval exec exit export false getopts hash kill local popd printf"+
		" pushd pwd read readonly return set shift source test times trap true type ulimit umask unset wait ", " "+name+" ")
}

// programs checks a command's program and the script that it is given. anchor makes the edit that ties an argument to the project.
func (s *script) programs(args []string, optional bool, anchor func(i int) jsonedit.Edit) {
	switch program := args[0]; {
	case strings.Contains(program, "/"):
		s.file(program, true, func() jsonedit.Edit { return anchor(0) })
	case optional, s.opaque, isBuiltin(program), strings.Contains(program, unknown), strings.HasPrefix(program, "-"), slices.Contains(s.probed, program):
	case !s.onPath(program):
		s.finding("missing-program", Error, quoted(program)+" is not on PATH, so the hook fails and Claude Code goes on without it", "install it, or give its full path")
	}
	if !isInterpreter(path.Base(args[0])) {
		return
	}
	for i, arg := range args[1:] {
		switch {
		case slices.Contains([]string{"-c", "-e", "-m", "-p", "--eval", "--directory", "--project"}, arg):
			return
		case strings.HasPrefix(arg, "-") || arg == "run" || strings.HasPrefix(arg, "python") && path.Ext(arg) == "":
			continue
		case slices.Contains([]string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".bb"}, path.Ext(arg)) && !strings.ContainsAny(arg, "\n;:"):
			s.file(arg, false, func() jsonedit.Edit { return anchor(i + 1) })
		}
		return
	}
}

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
	const effect = ", so the hook fails on every call"
	switch shown := s.Name(file); {
	case slices.Contains(s.probed, name):
	case err != nil:
		s.finding("missing-program", Error, shown+" does not exist"+effect, "restore it, or take the hook out")
	case executed && runtime.GOOS != "windows" && (info.IsDir() || info.Mode()&0o111 == 0):
		s.finding("missing-program", Error, shown+" is not executable"+effect, "run: chmod +x "+shown)
	case executed && info.Mode().IsRegular() && hasCRLFShebang(file):
		s.finding("missing-program", Error, shown+" has CRLF line endings, which hide its interpreter"+effect, "save it with LF, and pin that in .gitattributes")
	}
}

func hasCRLFShebang(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadSlice('\n')
	return strings.HasPrefix(string(line), "#!") && strings.HasSuffix(string(line), "\r\n")
}

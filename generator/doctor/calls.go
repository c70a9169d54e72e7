package doctor

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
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
	if s.nested > 0 { // the outer shell has pasted it in, even between single quotes
		return strings.ReplaceAll(value, "${CLAUDE_PROJECT_DIR}", s.Project)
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
		case *syntax.Subshell:
			s.subshell(node.Stmts, optional)
			return false
		case *syntax.CmdSubst:
			s.subshell(node.Stmts, optional)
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

func (s *script) subshell(stmts []*syntax.Stmt, optional bool) {
	outer := s.base
	for _, stmt := range stmts {
		s.stmts(stmt, optional)
	}
	s.base = outer
}

// firstWord names a command or, of a block, the last one.
func firstWord(stmt *syntax.Stmt) string {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		return firstWord(block.Stmts[len(block.Stmts)-1])
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// unwrapped passes over the programs that only start another, where they have no options to obscure which.
func unwrapped(words []*syntax.Word) []*syntax.Word {
	for len(words) > 1 {
		switch name := words[0].Lit(); {
		case name == "timeout" && len(words) > 2 && !strings.HasPrefix(literalStart(words[1]), "-"):
			words = words[2:]
		case slices.Contains([]string{"exec", "env", "nohup", "xargs"}, name), strings.Contains(literalStart(words[0]), "="):
			words = words[1:]
		default:
			return words
		}
	}
	return words
}

func (s *script) call(words []*syntax.Word, optional bool) {
	if words = unwrapped(words); len(words) == 0 {
		return
	}
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = s.expand(word)
	}
	anchor := func(i int) jsonedit.Edit {
		return s.splice(words[i].Pos(), len(literalStart(words[i]))-len(strings.TrimPrefix(literalStart(words[i]), "./")),
			`"$CLAUDE_PROJECT_DIR"/`)
	}
	switch name := path.Base(args[0]); {
	case name == "cd" || name == "pushd":
		if len(args) > 1 && s.base == "" && filepath.IsLocal(args[1]) && !strings.ContainsAny(args[1], unknown+"-") && args[1] != "." {
			s.file(args[1], false, func() jsonedit.Edit { return anchor(1) })
		}
		if s.base = unknown; len(args) > 1 && filepath.IsAbs(args[1]) {
			s.base = args[1]
		}
	case name == "exit" && len(args) > 1:
		s.exits1, s.exits2 = s.exits1 || args[1] == "1", s.exits2 || args[1] == "2"
	case len(args) > 2 && slices.Contains([]string{"sh", "bash", "dash", "zsh"}, name) &&
		strings.HasPrefix(args[1], "-") && strings.HasSuffix(args[1], "c") && s.nested < 5:
		s.opaque = s.opaque || strings.ContainsAny(args[1], "li") // it reads the user's start-up files
		s.innerShell(words[2])
	case isInterpreter(name) && len(args) > 2 && (args[1] == "-c" || args[1] == "-e"):
		s.inlineExits(args[2])
	}
	if lit := words[0].Lit(); len(lit) > 2 && lit[1:3] == `:\` {
		s.finding("missing-program", Error, "the shell drops the backslashes of "+lit+", so the program is never found",
			"use forward slashes, in quotes")
		return
	}
	s.programs(args, optional, anchor)
}

// innerShell checks the script of sh -c. The project's path is pasted into one in double quotes, and needs quotes again there.
func (s *script) innerShell(word *syntax.Word) {
	text, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(func(name string) string {
		if name == "CLAUDE_PROJECT_DIR" {
			return "${" + name + "}"
		}
		return s.variable(name)
	})}, word)
	if err != nil || strings.Contains(text, unknown) {
		s.inlineExits(text)
		return
	}
	s.nested++
	s.shellForm(text)
	s.nested--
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

package doctor

import (
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"sentinela/generator"
	"sentinela/recipes"
)

// statusLine checks that the program which draws the status line, and the script that it is given, are there.
func (e *exam) statusLine() {
	command := e.root.Member("statusLine").Member("command")
	args := e.plainCommand(command.Str)
	if len(args) == 0 {
		return
	}

	var problem, mend string
	switch program := args[0]; {
	case strings.Contains(program, "/"):
		problem, mend = e.statusFile(program, true)
	case !isBuiltin(program) && !e.installed(program):
		problem, mend = quoted(program)+" is not on PATH", "install it, or give its full path"
	}

	isScript := len(args) > 1 && path.Ext(args[1]) != "" && !strings.HasPrefix(args[1], "-")
	if program := path.Base(args[0]); problem == "" && isScript && isInterpreter(program) && program != "npx" {
		problem, mend = e.statusFile(args[1], false)
	}

	if problem != "" {
		e.report("missing-program", Error, command.Start, problem+", so the status line stays empty", mend)
	}
}

// plainCommand returns the first words of a line that is one command, or a pipe into one, as far as they are certain.
// A longer script may well test for a program before it uses it.
func (e *exam) plainCommand(line string) (args []string) {
	file, err := recipes.ParseShell(line)
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}

	stmt := file.Stmts[0]
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		stmt = pipe.Y
	}
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || strings.Contains(line, "PATH=") {
		return nil
	}

	home, _ := os.UserHomeDir()
	known := []string{"HOME=" + home}
	if e.Scope != generator.User { // which serves other projects too
		known = append(known, "CLAUDE_PROJECT_DIR="+e.Project)
	}

	config := &expand.Config{Env: expand.ListEnviron(known...), NoUnset: true}
	for _, word := range call.Args[:min(len(call.Args), 2)] {
		if !onlyVariables(word.Parts) {
			break
		}
		arg, err := expand.Literal(config, word)
		if err != nil || arg == "" || strings.ContainsAny(arg, `*?\`) {
			break
		}
		args = append(args, filepath.ToSlash(arg))
	}
	return args
}

// onlyVariables reports whether a word has no expansion but $NAME.
func onlyVariables(parts []syntax.WordPart) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !onlyVariables(part.Parts)
		case *syntax.ParamExp:
			return part.Param == nil || part.Exp != nil || part.Repl != nil || part.Slice != nil || part.Index != nil
		}
		return true
	})
}

// installed looks on this shell's PATH and on that of the settings, whose own faults are reported by themselves.
func (e *exam) installed(program string) bool {
	folders := append(filepath.SplitList(os.Getenv("PATH")), filepath.SplitList(e.getenv("PATH"))...)
	return slices.ContainsFunc(folders, func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}

func (e *exam) statusFile(name string, executed bool) (problem, mend string) {
	if !filepath.IsAbs(name) && !strings.HasPrefix(name, "/") {
		if e.Scope == generator.User {
			return "", ""
		}
		name = filepath.Join(e.Project, name)
	}

	switch info, err := os.Stat(name); {
	case errors.Is(err, os.ErrNotExist):
		return e.Name(name) + " does not exist", "restore it, or delete statusLine"
	case err == nil && executed && runtime.GOOS != "windows" && (info.IsDir() || info.Mode()&0o111 == 0):
		return e.Name(name) + " is not executable", "run: chmod +x " + e.Name(name)
	}
	return "", ""
}

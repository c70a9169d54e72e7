package doctor

import (
	"bufio"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/pattern"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
)

const alwaysFails = ", so the hook fails on every call"

// checkPaths finds the programs and files that are missing, or that will be in another folder or on another machine.
func (h *hookExam) checkPaths() {
	for _, use := range h.Uses {
		switch {
		case use.File == "" && use.Role == trace.Program && !h.execForm && pattern.In(use.Name, `^\w:\\`) && use.Bare:
			h.finding(use.Place, "missing-program", Error,
				"the shell drops the backslashes of "+use.Name+", so the program is never found",
				`use forward slashes, in quotes; the project's folder is "$CLAUDE_PROJECT_DIR"`)
		case h.checkMachinePath(use), use.Role == trace.Value:
		case use.Role == trace.Program && !strings.ContainsAny(use.Name, `/\`):
			h.checkOnPath(use)
		default:
			h.checkFile(use)
		}
	}

	for _, unquoted := range h.Unquoted {
		h.checkQuoting(unquoted)
	}
	for _, script := range h.Idle {
		h.finding(trace.Place{File: script, Line: 1, Column: 1}, "never-called", Error,
			"this script only defines functions, and Claude Code runs it as a program and calls none, "+
				"so it does nothing",
			"call the function at the end of the script, with the JSON from standard input")
	}
	h.checkShell()
}

// checkMachinePath reports, in the settings that a team shares, a path that only one person has.
func (h *hookExam) checkMachinePath(use trace.Use) bool {
	const (
		personal = `(?i)^(/home|(/mnt)?(/[a-z]|[a-z]:)?[/\\]+Users)[/\\]+[^/\\]+[/\\]`
		common   = `^/(home/(linuxbrew|vscode|node|codespace|runner)|Users/Shared)/`
	)

	inProject := strings.HasPrefix(use.Name+"/", filepath.ToSlash(h.Project)+"/")
	onDrive := use.Role != trace.Value && pattern.In(use.Name, `^[A-Za-z]:[/\\]`)
	isPersonal := pattern.In(use.Name, personal) && !pattern.In(use.Name, common)
	if h.Scope != settings.Project || !use.Written || !inProject && !onDrive && !isPersonal ||
		use.Optional && use.File != "" || slices.Contains(h.Probed, use.Name) {
		return false
	}

	severity := Warning
	effect := "so the hook fails in everyone else's checkout"
	if _, absent := os.Stat(use.Name); absent != nil && use.Role != trace.Value {
		severity = Error
		effect = "so the hook fails here and wherever else it is absent"
	}

	fix := `start the path at "$CLAUDE_PROJECT_DIR" or "$HOME", or move the hook to settings.local.json`
	if _, rest, found := strings.Cut(strings.ReplaceAll(use.Name, `\`, "/"), "/.claude/"); found && !inProject {
		fix = `write "$CLAUDE_PROJECT_DIR"/.claude/` + rest + ", or move the hook to settings.local.json"
	} else if inProject {
		fix = `write "$CLAUDE_PROJECT_DIR"` + strings.TrimPrefix(use.Name, filepath.ToSlash(h.Project))
	}

	h.finding(use.Place, "machine-path", severity, use.Name+" is a path of one machine, "+effect, fix)
	return true
}

func (h *hookExam) checkOnPath(use trace.Use) {
	// A script's other tools may be absent from a CI machine for good reason, but without jq it cannot read its input.
	inScript := use.File != ""
	if use.Optional || h.ChangesPath || inScript && use.Name != "jq" || strings.Contains(use.Name, trace.Unknown) ||
		slices.Contains(h.Probed, use.Name) || h.onPath(use.Name) {
		return
	}

	if inScript {
		first := slices.IndexFunc(h.Uses, func(other trace.Use) bool { return other.Name == use.Name })
		use = h.Uses[first]
	}
	h.finding(use.Place, "missing-program", Error,
		quoted(use.Name)+" is not on PATH, so the hook fails and Claude Code goes on without it",
		"install it, or give its full path")
}

func (h *hookExam) onPath(program string) bool {
	return slices.ContainsFunc(filepath.SplitList(h.getenv("PATH")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}

func (h *hookExam) checkFile(use trace.Use) {
	file := use.Path(h.Project)
	inScript := use.File != ""
	info, absent := os.Stat(file)
	probed := slices.Contains(h.Probed, use.Name)

	switch {
	case file == "", inScript && probed:
		return
	case use.Role == trace.Folder:
		if !filepath.IsLocal(use.Name) || use.Dir != "" || inScript && absent != nil {
			return
		}
	case !trace.IsScript(file) && (inScript || use.Role == trace.Script):
		return // it may be built or installed later
	case inScript && absent != nil:
		own := strings.HasPrefix(file, h.Project) || strings.HasPrefix(file, filepath.Dir(use.File))
		if use.Optional || !own {
			return
		}
	}

	if use.Relative() && use.Dir == "" {
		h.reportRelative(use, absent == nil && !probed)
	}

	effect := alwaysFails
	if inScript {
		effect = ", so this line fails"
	}

	switch shown := h.Name(file); {
	case probed:
	case absent != nil && (!inScript || !use.Relative() || use.Dir == ""):
		h.finding(use.Place, "missing-program", Error, shown+" does not exist"+effect,
			"restore it, or take the hook out")
	case absent != nil, use.Role != trace.Program, runtime.GOOS == "windows":
	case info.IsDir() || info.Mode()&0o111 == 0:
		h.finding(use.Place, "missing-program", Error, shown+" is not executable"+effect, "run: chmod +x "+shown)
	case info.Mode().IsRegular():
		h.checkShebang(file)
	}
}

func (h *hookExam) reportRelative(use trace.Use, fixable bool) {
	anchor := `"$CLAUDE_PROJECT_DIR"/`
	if h.execForm && use.Start != nil {
		anchor = "${CLAUDE_PROJECT_DIR}/"
	}

	var edits []jsonedit.Edit
	if fixable && use.Start != nil {
		edits = append(edits, h.splice(*use.Start, anchor))
	}
	h.finding(use.Place, "relative-path", Warning,
		quoted(use.Name)+" is relative, so the hook fails once the agent changes folder",
		"write "+anchor+strings.TrimPrefix(use.Name, "./"), edits...)
}

// checkShebang checks the first line of a script that is started directly.
func (h *hookExam) checkShebang(script string) {
	file, err := os.Open(script)
	if err != nil {
		return
	}
	defer file.Close()

	line, _ := bufio.NewReader(file).ReadSlice('\n')
	command, isScript := strings.CutPrefix(string(line), "#!")
	words := strings.Fields(command)
	if !isScript || len(words) == 0 {
		return
	}

	_, absent := os.Stat(words[0])
	throughEnv := len(words) == 2 && path.Base(words[0]) == "env"
	switch {
	case strings.HasSuffix(command, "\r\n"):
		h.reportCRLF(script)
	case absent != nil, throughEnv && !h.ChangesPath && !h.onPath(words[1]):
		h.finding(trace.Place{File: script, Line: 1, Column: 1}, "missing-program", Error,
			h.Name(script)+" needs "+strings.Join(words, " ")+", which is absent"+alwaysFails,
			"install it, or change the script's first line")
	}
}

func (h *hookExam) reportCRLF(script string) {
	h.finding(trace.Place{File: script, Line: 1, Column: 1}, "missing-program", Error,
		h.Name(script)+" has CRLF line endings, and each carriage return becomes part of a word"+alwaysFails,
		"save it with LF, and pin that in .gitattributes")
}

func (h *hookExam) checkQuoting(unquoted trace.Unquoted) {
	folder := h.Project
	if unquoted.Name == "HOME" {
		folder = paths.Home()
	}

	severity := Warning
	if strings.Contains(folder, " ") {
		severity = Error
	} else if unquoted.Name == "HOME" {
		return
	}

	var edits []jsonedit.Edit
	if span := unquoted.Span; span != nil {
		edits = append(edits,
			h.splice(trace.Span{From: span.From, To: span.From}, `"`),
			h.splice(trace.Span{From: span.To, To: span.To}, `"`))
	}
	h.finding(unquoted.Place, "unquoted-path", severity,
		"$"+unquoted.Name+" is not quoted, so the hook fails in a folder with a space in its path",
		`write "$`+unquoted.Name+`"`, edits...)
}

// checkShell finds what this machine's shell cannot read.
func (h *hookExam) checkShell() {
	if runtime.GOOS == "windows" {
		return
	}
	for _, script := range h.CRLF {
		h.reportCRLF(script)
	}

	if shell, _ := filepath.EvalSymlinks("/bin/sh"); path.Base(shell) != "dash" {
		return
	}

	reported := map[[2]string]bool{}
	for _, b := range h.Bashisms {
		runner := "hooks run"
		fix := "wrap the command in bash -c"
		if b.File != "" {
			runner = "this script runs"
			fix = "run the script with bash"
		}

		if key := [2]string{b.File, b.Feature}; !reported[key] {
			reported[key] = true
			h.finding(b.Place, "missing-program", Warning,
				runner+" in /bin/sh, which here is dash and has no "+b.Feature+", so that part always fails",
				"use "+b.Instead+", or "+fix)
		}
	}
}

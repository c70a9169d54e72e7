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

	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/edit/jsonedit"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/textfile"
)

// alwaysFails ends the message of a fault that keeps a hook from starting.
const alwaysFails = ", so the hook fails on every call"

// checkPaths finds the programs and files that are missing, or that will be in another folder or on another machine.
func (h *hookChecker) checkPaths() {
	for _, ref := range h.References {
		switch inShellCommand := ref.File == "" && !h.execForm; {
		case ref.Role == trace.Program && inShellCommand && regex.Matches(ref.Written, `^\w:\\`):
			h.reportAt(ref.Place, "missing-program", Error,
				"the shell drops the backslashes of "+ref.Written+", so the program is never found",
				`use forward slashes, in quotes; the project's folder is "$CLAUDE_PROJECT_DIR"`)
		case h.checkMachinePath(ref), ref.Role == trace.Value:
		case ref.Role == trace.Program && !strings.ContainsAny(ref.Text, `/\`):
			h.checkOnPath(ref)
		default:
			h.checkFile(ref)
		}
	}

	for _, unquoted := range h.Unquoted {
		h.checkQuoting(unquoted)
	}
	for _, script := range h.NeverCalled {
		h.reportAt(trace.Place{File: script}, "never-called", Error,
			"this script only defines functions, and Claude Code runs it as a program and calls none, "+
				"so it does nothing",
			"call the function at the end of the script, with the JSON from standard input")
	}
	h.checkShell()
}

// checkMachinePath reports a path that only one person has, such as /Users/ana/bin/lint, in the settings that a team
// shares. It returns whether it reported the path.
func (h *hookChecker) checkMachinePath(ref trace.Reference) bool {
	const (
		// These are home folders on Linux, macOS and Windows, the last also as WSL and Git Bash show them.
		personal = `(?i)^(/home|(/mnt)?(/[a-z]|[a-z]:)?[/\\]+Users)[/\\]+[^/\\]+[/\\]`
		// These are the same on every machine that has them, as in a dev container or on a CI runner.
		common = `^/(home/(linuxbrew|vscode|node|codespace|runner)|Users/Shared)/`
	)

	inProject := strings.HasPrefix(ref.Text+"/", filepath.ToSlash(h.Project)+"/")
	onDrive := ref.Role != trace.Value && regex.Matches(ref.Text, `^[A-Za-z]:[/\\]`)
	isPersonal := regex.Matches(ref.Text, personal) && !regex.Matches(ref.Text, common)
	isLiteral := !regex.Matches(ref.Written, "^~|[$`]")
	ofOneMachine := isLiteral && (inProject || onDrive || isPersonal)
	mayBeAbsent := ref.Optional && ref.File != "" || slices.Contains(h.TestedFor, ref.Text)
	if h.Scope != settings.Project || !ofOneMachine || mayBeAbsent {
		return false
	}

	severity := Warning
	effect := "so the hook fails in everyone else's checkout"
	if ref.Role != trace.Value && !paths.Exists(ref.Text) {
		severity = Error
		effect = "so the hook fails here and wherever else it is absent"
	}

	fix := `start the path at "$CLAUDE_PROJECT_DIR" or "$HOME", or move the hook to settings.local.json`
	if _, rest, found := strings.Cut(strings.ReplaceAll(ref.Text, `\`, "/"), "/.claude/"); found && !inProject {
		fix = `write "$CLAUDE_PROJECT_DIR"/.claude/` + rest + ", or move the hook to settings.local.json"
	} else if inProject {
		fix = `write "$CLAUDE_PROJECT_DIR"` + strings.TrimPrefix(ref.Text, filepath.ToSlash(h.Project))
	}

	h.reportAt(ref.Place, "machine-path", severity, ref.Text+" is a path of one machine, "+effect, fix)
	return true
}

// checkOnPath reports a program that the hook needs and that is not on PATH.
func (h *hookChecker) checkOnPath(ref trace.Reference) {
	// A script's other tools may be absent from a CI machine for good reason, but without jq it cannot read its input.
	inScript := ref.File != ""
	mayBeAbsent := ref.Optional || inScript && ref.Text != "jq" || slices.Contains(h.TestedFor, ref.Text)
	cannotTell := h.ChangesPath || strings.Contains(ref.Text, trace.Unknown)
	if !mayBeAbsent && !cannotTell && !h.isInstalled(ref.Text, h.getenv("PATH")) {
		h.reportFirst(ref.Place, "missing-program", Error,
			quoted(ref.Text)+" is not on PATH, so the hook fails and Claude Code goes on without it",
			"install it, or give its full path")
	}
}

// isInstalled reports whether a program is in one of the folders of a PATH value. [Check] takes every program to be
// installed, since it may run on a machine where nobody works.
func (c *fileChecker) isInstalled(program, searchPath string) bool {
	return c.committedOnly || slices.ContainsFunc(filepath.SplitList(searchPath), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}

// lacksExecutePermission reports whether the system would refuse to start a file. Windows has no such permission.
func lacksExecutePermission(info os.FileInfo) bool {
	return runtime.GOOS != "windows" && (info.IsDir() || info.Mode()&0o111 == 0)
}

// checkFile reports a file or a folder that is named by a relative path, is missing, or cannot be started.
func (h *hookChecker) checkFile(ref trace.Reference) {
	file := ref.Path
	info, err := os.Stat(file)
	exists := err == nil
	inScript := ref.File != ""
	testedFor := slices.Contains(h.TestedFor, ref.Text)

	switch {
	case file == "", inScript && testedFor, h.isOutOfSight(file):
		return
	case ref.Role == trace.Folder:
		belowProject := filepath.IsLocal(ref.Text) && !ref.AfterCd
		if !belowProject || inScript && !exists {
			return
		}
	case !trace.IsScript(file) && (inScript || ref.Role == trace.Script):
		return // The file may be built or installed later.
	case inScript && !exists:
		// A missing script counts only in the project or beside its caller. Any other may be installed later.
		own := strings.HasPrefix(file, h.Project) || strings.HasPrefix(file, filepath.Dir(ref.File))
		if ref.Optional || !own {
			return
		}
	}

	if ref.Relative {
		h.reportRelative(ref, exists && !testedFor)
	}

	effect := alwaysFails
	if inScript {
		effect = ", so this line fails"
	}

	// After a cd in a script, the trace may be wrong about the folder that a relative path starts from.
	uncertain := inScript && ref.AfterCd
	switch shown := h.Name(file); {
	case testedFor:
	case !exists && !uncertain:
		h.reportAt(ref.Place, "missing-program", Error, shown+" does not exist"+effect, h.missingFileFix(file))
	case !exists, ref.Role != trace.Program, runtime.GOOS == "windows":
	case lacksExecutePermission(info):
		h.reportAt(ref.Place, "missing-program", Error, shown+" is not executable"+effect, "run: chmod +x "+shown)
		h.offerExecutable(file)
	default:
		h.checkShebang(file)
	}
}

// missingFileFix says what to do about a file that does not exist. A path such as ~/code/shop/.claude/hooks/h.sh may
// name, in its author's checkout, a script that this checkout has too.
func (h *hookChecker) missingFileFix(file string) string {
	_, rest, _ := strings.Cut(filepath.ToSlash(file), "/")
	for ; strings.Contains(rest, "/") && h.Scope != settings.User; _, rest, _ = strings.Cut(rest, "/") {
		if paths.Exists(filepath.Join(h.Project, rest)) {
			return `this checkout has it: write "$CLAUDE_PROJECT_DIR"/` + rest
		}
	}
	return "restore it, or take the hook out"
}

// reportRelative reports a path that depends on the working folder. If fixable is set and the path is in the hook's own
// command, the finding has the edit that starts the path at the project's folder.
func (h *hookChecker) reportRelative(ref trace.Reference, fixable bool) {
	anchor := `"$CLAUDE_PROJECT_DIR"/`
	if h.execForm && ref.Start != nil {
		anchor = "${CLAUDE_PROJECT_DIR}/"
	}

	var edits []jsonedit.Edit
	if fixable {
		edits = h.replaceStart(ref.Word, len(ref.Written)-len(strings.TrimPrefix(ref.Written, "./")), anchor)
	}
	h.reportAt(ref.Place, "relative-path", Warning,
		quoted(ref.Text)+" is relative, so the hook fails once the agent changes folder",
		"write "+anchor+strings.TrimPrefix(ref.Text, "./"), edits...)
}

// checkShebang checks the #! line of a script that is started directly: the interpreter must exist.
func (h *hookChecker) checkShebang(script string) {
	data, _ := textfile.ReadBytes(script) // A file that cannot be read has a note.
	line, _, _ := strings.Cut(string(data), "\n")
	command, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(command)
	if !isScript || len(words) == 0 {
		return
	}

	throughEnv := len(words) == 2 && path.Base(words[0]) == "env"
	switch {
	case strings.HasSuffix(command, "\r"):
		h.reportCRLF(script)
	case h.committedOnly:
	case !paths.Exists(words[0]), throughEnv && !h.ChangesPath && !h.isInstalled(words[1], h.getenv("PATH")):
		h.reportAt(trace.Place{File: script}, "missing-program", Error,
			h.Name(script)+" needs "+strings.Join(words, " ")+", which is absent"+alwaysFails,
			"install it, or change the script's first line")
	}
}

func (h *hookChecker) reportCRLF(script string) {
	h.reportAt(trace.Place{File: script}, "missing-program", Error,
		h.Name(script)+" has CRLF line endings, and each carriage return becomes part of a word"+alwaysFails,
		"save it with LF, and pin that in .gitattributes")
}

// checkQuoting reports an unquoted $CLAUDE_PROJECT_DIR or $HOME. It is an error if the folder's path has a space on
// this machine. Otherwise only the project's folder, which may be anywhere, gets a warning.
func (h *hookChecker) checkQuoting(unquoted trace.Word) {
	folder := h.Project
	if unquoted.Text == "HOME" {
		folder = paths.Home()
	}

	severity := Warning
	if strings.Contains(folder, " ") && !h.committedOnly {
		severity = Error
	} else if unquoted.Text == "HOME" {
		return
	}

	edits := h.replaceStart(unquoted, len(unquoted.Written), `"`+unquoted.Written+`"`)
	h.reportAt(unquoted.Place, "unquoted-path", severity,
		"$"+unquoted.Text+" is not quoted, so the hook fails in a folder with a space in its path",
		`write "$`+unquoted.Text+`"`, edits...)
}

// checkShell finds what this machine's shell cannot read: CRLF line endings, and the features of bash where /bin/sh is
// dash.
func (h *hookChecker) checkShell() {
	if runtime.GOOS == "windows" {
		return
	}
	for _, script := range h.CRLF {
		h.reportCRLF(script)
	}

	if shell, _ := filepath.EvalSymlinks("/bin/sh"); path.Base(shell) != "dash" {
		return
	}

	portable := map[string]string{"[[": "[ or case", "<<<": "a pipe from printf", "source": "a dot"}
	for _, feature := range h.Bashisms {
		runner := "hooks run"
		fix := "wrap the command in bash -c"
		if feature.File != "" {
			runner = "this script runs"
			fix = "run the script with bash"
		}

		severity := Warning
		if feature.Text == "[[" && h.mayBlock() { // The test that leads to the refusal never holds.
			severity = h.lostBlockSeverity()
		}
		h.reportFirst(feature.Place, "missing-program", severity,
			runner+" in /bin/sh, which here is dash and has no "+feature.Text+", so that part always fails",
			"use "+portable[feature.Text]+", or "+fix)
	}
}

// firstMissing returns the problem and the fix for the first file that one of the commands cannot start from the
// project's root, or "". Programs that are named without a folder are looked for only if onPath is set.
func (c *fileChecker) firstMissing(onPath bool, commands ...string) (problem, fix string) {
	env := c.environment()
	if c.Scope == settings.User { // The user's settings serve other projects too.
		env.Project = trace.Unknown
	}
	// A faulty PATH in the settings has a finding of its own, so this shell's PATH counts too.
	searchPath := os.Getenv("PATH") + string(os.PathListSeparator) + c.getenv("PATH")

	for _, command := range commands {
		traced, _ := trace.Shell(command, env) // A command that does not parse names no file.
		for i, ref := range traced.References {
			startedByCommand := ref.File == "" && (ref.Role == trace.Program || ref.Role == trace.Script)
			mayBeBuilt := i > 0 && !onPath && !trace.IsScript(ref.Text) // As in `make && ./out/check`.
			mayBeAbsent := mayBeBuilt || ref.Optional || slices.Contains(traced.TestedFor, ref.Text)

			switch info, err := os.Stat(ref.Path); {
			case !startedByCommand, mayBeAbsent, strings.ContainsAny(ref.Text, trace.Unknown+`\`):
			case ref.Role == trace.Program && !strings.Contains(ref.Text, "/"):
				if onPath && !traced.ChangesPath && !c.isInstalled(ref.Text, searchPath) {
					return quoted(ref.Text) + " is not on PATH", "install it, or give its full path"
				}
			case ref.Path == "", strings.Contains(ref.Path, trace.Unknown), c.isOutOfSight(ref.Path):
			case errors.Is(err, os.ErrNotExist):
				return c.Name(ref.Path) + " does not exist", "restore it, or change the command"
			case err == nil && ref.Role == trace.Program && lacksExecutePermission(info):
				return c.Name(ref.Path) + " is not executable", "run: chmod +x " + c.Name(ref.Path)
			}
		}
	}
	return "", ""
}

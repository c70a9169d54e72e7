package doctor

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sentinela/generator/doctor/internal/trace"
	"sentinela/internal/client/settings"
)

// statusLine checks that the programs which draw the status line, and the scripts that they are given, are there.
func (e *exam) statusLine() {
	command := e.root.Member("statusLine").Member("command")
	world := e.world()
	if e.Scope == settings.User { // which serves other projects too
		world.Project = trace.Unknown
	}

	followed, err := trace.Shell(command.Str, world)
	if err != nil {
		return
	}

	for _, use := range followed.Uses {
		if use.File != "" || use.Optional || use.Role > trace.Script || slices.Contains(followed.Probed, use.Name) ||
			strings.Contains(use.Name, trace.Unknown) || strings.Contains(use.Name, `\`) {
			continue
		}

		var problem, fix string
		if use.Role == trace.Script || strings.Contains(use.Name, "/") {
			problem, fix = e.statusFile(use.Path(world.Project), use.Role == trace.Program)
		} else if !followed.ChangesPath && !e.installed(use.Name) {
			problem = quoted(use.Name) + " is not on PATH"
			fix = "install it, or give its full path"
		}

		if problem != "" {
			e.report("missing-program", Error, command.Start, problem+", so the status line stays empty", fix)
			return
		}
	}
}

// installed looks on this shell's PATH and on that of the settings, whose own faults are reported by themselves.
func (e *exam) installed(program string) bool {
	folders := append(filepath.SplitList(os.Getenv("PATH")), filepath.SplitList(e.getenv("PATH"))...)
	return slices.ContainsFunc(folders, func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}

func (e *exam) statusFile(name string, executed bool) (problem, fix string) {
	if name == "" || strings.Contains(name, trace.Unknown) {
		return "", ""
	}

	switch info, err := os.Stat(name); {
	case errors.Is(err, os.ErrNotExist):
		return e.Name(name) + " does not exist", "restore it, or delete statusLine"
	case err == nil && executed && runtime.GOOS != "windows" && (info.IsDir() || info.Mode()&0o111 == 0):
		return e.Name(name) + " is not executable", "run: chmod +x " + e.Name(name)
	}
	return "", ""
}

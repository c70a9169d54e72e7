package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"sentinela/internal/sys/paths"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, scratchEnv(paths.Physical(env.WorkDir))...)
			env.Cd = filepath.Join(env.WorkDir, "project")
			if err := os.MkdirAll(env.Cd, 0o755); err != nil {
				return err
			}
			return os.MkdirAll(env.Getenv("HOME"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARGS runs sentinela, which must end with exactly that status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if err, failed := ts.Exec("sentinela", args[1:]...).(interface{ ExitCode() int }); failed {
					code = err.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit status %d, want %s", code, args[0])
				}
			},
		},
	})
}

package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/effects/git"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/textfile"
	"sentinela/templates"
)

// The agent's git shows every push to the checks that are an [engine.PushChecker]. It has three steps:
//
//  1. When a session starts, the hook puts two folders first on the agent's PATH. ~/.sentinela/git/bin holds a script
//     named git. Its path never changes, since build tools remember where they found git. The other folder is the
//     session's, and says whose checks apply. It is on PATH because many tools pass on no other variable.
//  2. The script starts the real git at once for a common command. For any other, it runs what [gitCommand] prints.
//  3. A push runs with our own folder of git hooks. Git gives the exact refs to its pre-push, which calls [checkPush].

// pushEntry is what one scope's entry knew of the session. The agent's own variables therefore cannot turn a check off.
type pushEntry struct {
	Program, Project, Session string
	Scope                     settings.Scope
	Env                       map[string]string
}

// offerGit puts the agent's git on PATH when a session starts, if one of the checks needs it. Before each shell command
// it renews the session's record, since the user may have turned a check off or on.
func offerGit(call *engine.Call, scope settings.Scope, checks []*engine.Check) error {
	envFile := os.Getenv("CLAUDE_ENV_FILE")
	isStart := call.Event == hook.SessionStart && envFile != ""
	isCommand := call.Event == hook.PreToolUse && call.Tool.Command != ""
	isWanted := (isStart || isCommand) && slices.ContainsFunc(checks, checksPushes)
	if !isWanted || call.Probe || runtime.GOOS == "windows" {
		return nil
	}

	session, err := store.Home("sessions", store.Key(call.Session), "pushes")
	if _, missing := os.Stat(session); !isStart && missing != nil {
		return nil
	}
	if err != nil {
		return err
	}

	record := pushEntry{os.Args[0], call.Project, call.Session, scope, map[string]string{}}
	for _, name := range []string{"HOME", "CLAUDE_CONFIG_DIR", engine.SkipVariable, engine.OffVariable} {
		record.Env[name] = os.Getenv(name)
	}
	encoded, _ := json.Marshal(record) // It holds only strings.
	err = writeIfChanged(filepath.Join(session, store.Key(string(scope))+".json"), string(encoded), 0o600)
	if err != nil || !isStart {
		return err
	}
	return installGit(session, envFile)
}

func checksPushes(check *engine.Check) bool {
	_, ok := check.Runner.(engine.PushChecker)
	return ok
}

// installGit writes the scripts, and adds the two folders to PATH in the file that the agent's shell reads.
func installGit(session, envFile string) error {
	if _, err := exec.LookPath("git"); err != nil {
		return nil // A script named git would make the agent think that git is installed.
	}

	shared := sharedGitFolder(session)
	gitHook := templates.Fill("agent-git-hook")
	err := errors.Join(
		writeIfChanged(filepath.Join(shared, "bin", "git"), templates.Fill("agent-git"), 0o700),
		writeIfChanged(filepath.Join(shared, "hooks", "pre-push"), gitHook, 0o700),
		writeIfChanged(filepath.Join(shared, "hooks", "reference-transaction"), gitHook, 0o700),
		os.MkdirAll(filepath.Join(session, "bin"), 0o700),
	)
	if err != nil {
		return err
	}
	if err := os.Symlink(os.Args[0], filepath.Join(session, "bin", entry.Program)); err != nil && !os.IsExist(err) {
		return err
	}
	execPathWithOurGit(shared) // In the client's sandbox, the agent's own processes could not create it.

	file, err := os.OpenFile(envFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	folders := filepath.Join(shared, "bin") + ":" + session
	_, err = fmt.Fprintf(file, "\nexport PATH=%s:\"$PATH\"\n", shellwords.Quote(folders))
	return errors.Join(err, file.Close())
}

// sharedGitFolder returns ~/.sentinela/git. It starts from a session's folder, since a test suite may change HOME.
func sharedGitFolder(session string) string { return filepath.Join(session, "..", "..", "..", "git") }

// writeIfChanged replaces a file in one step, since another session may be running it.
func writeIfChanged(path, content string, mode os.FileMode) error {
	if textfile.Read(path) == content {
		return nil
	}
	return store.Replace(path, content, mode)
}

// gitCommand returns the shell line that replaces the agent's git command, or "" if that can run as it is.
func gitCommand(session string, args []string) string {
	shared := sharedGitFolder(session)
	globals, subcommand, rest := git.Expand(args)
	if subcommand != "push" {
		if folder := execPathWithOurGit(shared); folder != "" {
			return "export GIT_EXEC_PATH=" + shellwords.Quote(folder)
		}
		return ""
	}

	options := git.Options("push", rest)
	if options.Has("-n", "--dry-run") {
		return ""
	}

	hasPlus := slices.ContainsFunc(options.Operands, func(word string) bool { return strings.HasPrefix(word, "+") })
	hasLease := options.Has("--force-with-lease")
	force := ""
	switch {
	case hasPlus || options.Has("-f", "--force") || options.Has("--mirror") && !hasLease:
		force = plainForce
	case hasLease:
		force = leasedForce
	}

	// The last option wins, so --verify goes after the others. Our hook then skips the project's if that was asked for.
	end := slices.IndexFunc(rest, func(arg string) bool { return arg == "--" || arg == "--end-of-options" })
	if end < 0 {
		end = len(rest)
	}
	words := slices.Concat(
		[]string{"exec", "env", sessionVariable + "=" + session, forceVariable + "=" + force},
		[]string{"SENTINELA_PUSH_NO_VERIFY=" + strconv.FormatBool(options.Has("--no-verify")), "git"},
		globals,
		[]string{"-c", "core.hooksPath=" + filepath.Join(shared, "hooks"), "push"},
		rest[:end], []string{"--verify"}, rest[end:],
	)
	return shellwords.Join(words)
}

// execPathWithOurGit returns a copy, made of links, of the folder of git's own programs, in which git is the agent's.
// Git puts that folder first on PATH for what it starts, so a shell alias, "git subtree push" or "git submodule
// foreach" would otherwise find the real git there. The result is "" if the copy cannot be made.
func execPathWithOurGit(shared string) string {
	original := strings.TrimSpace(repo.Query("", nil, "--exec-path").Output)
	folder := filepath.Join(shared, "exec", store.Key(original))
	programs, err := os.ReadDir(original)
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return ""
	}

	for _, program := range programs {
		if name := program.Name(); name != "git" {
			_ = os.Symlink(filepath.Join(original, name), filepath.Join(folder, name)) // It is usually there already.
		}
	}
	script := fmt.Sprintf("#!/bin/sh\nexport GIT_EXEC_PATH=%s\nexec %s \"$@\"",
		shellwords.Quote(original), shellwords.Quote(filepath.Join(shared, "bin", "git")))
	if writeIfChanged(filepath.Join(folder, "git"), script, 0o700) != nil {
		return ""
	}
	return folder
}

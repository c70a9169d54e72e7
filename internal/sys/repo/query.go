package repo

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// queryTimeout leaves a guard the time to say that git gave no answer.
const queryTimeout = 5 * time.Second

// Answer is how a query ended.
type Answer struct {
	Output    string
	Complaint string // standard error
	OK        bool
	TimedOut  bool
}

// Query runs a git command that only reads, with NAME=value pairs added to the environment. It is for guards, where
// every millisecond is felt: unlike [Git], it sets up no process group and no handling of signals.
func Query(dir string, env []string, args ...string) Answer {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()

	// GIT_CONFIG points "git config" at one file, though no other command reads that file.
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_CONFIG=")
	})

	var output, complaint strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(inherited, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1"}, env)
	cmd.Stdout = &output
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second

	err := cmd.Run()
	if cmd.ProcessState == nil {
		complaint.WriteString(err.Error()) // it did not start
	}
	return Answer{Output: output.String(), Complaint: complaint.String(), OK: err == nil, TimedOut: ctx.Err() != nil}
}

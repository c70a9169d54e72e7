// Package proc runs a hook's child processes, within a time limit and leaving none behind.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Grace is how long a command that was told to end gets before it is killed.
const Grace = 250 * time.Millisecond

// Command is a program to run.
type Command struct {
	Args    []string
	Dir     string
	Env     []string // added to ours
	Stdin   string
	Timeout time.Duration
	// Context, if set, ends the command early when its result is no longer wanted. It then counts as timed out.
	Context context.Context
}

// Result is how a command ended. Output holds the start and end of both its streams.
type Result struct {
	Output   string
	Code     int
	TimedOut bool
}

// Failed reports whether the command finished with a status other than 0.
func (r Result) Failed() bool { return r.Code != 0 && !r.TimedOut }

// Shell returns the arguments that run a command line.
func Shell(line string) []string { return []string{shell, "-c", line} }

// Run waits for the command. An error means that it could not start.
func (c Command) Run() (Result, error) {
	var output ends
	result, err := c.run(&output, &output)
	result.Output = output.String()
	return result, err
}

// RunApart is like [Command.Run], but returns standard output by itself, and only standard error in the result.
func (c Command) RunApart() (stdout string, result Result, err error) {
	var out, errOut ends
	result, err = c.run(&out, &errOut)
	result.Output = errOut.String()
	return out.String(), result, err
}

// Output returns all of the standard output of a command that must succeed.
func (c Command) Output() (string, error) {
	var stdout, stderr strings.Builder
	result, err := c.run(&stdout, &stderr)
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("%s ended with status %d: %s", c.Args[0], result.Code, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), err
}

func (c Command) run(stdout, stderr io.Writer) (Result, error) {
	// The children are in a group of their own, so the client's signal to us must be passed on.
	parent := cmp.Or(c.Context, context.Background())
	ctx, stop := signal.NotifyContext(parent, syscall.SIGTERM, syscall.SIGHUP, os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Stdin = strings.NewReader(c.Stdin)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.Env = append(append(cmd.Environ(), "NO_COLOR=1", "GIT_OPTIONAL_LOCKS=0"), c.Env...)
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return endGroup(cmd.Process, false) } // lets git and others drop their locks
	cmd.WaitDelay = Grace

	err := cmd.Run()
	if cmd.ProcessState == nil {
		if ctx.Err() != nil {
			return Result{Code: -1, TimedOut: true}, nil
		}
		return Result{}, err
	}
	timedOut := err != nil && ctx.Err() != nil && !errors.Is(err, exec.ErrWaitDelay)
	if timedOut {
		_ = endGroup(cmd.Process, true)
	}
	return Result{Code: cmd.ProcessState.ExitCode(), TimedOut: timedOut}, nil
}

// Detach starts the command with no limit and no output, and reports whether it started.
func (c Command) Detach() bool { return c.Launch(0) }

// Launch is like [Command.Detach], but reports false too if the command fails within a short time.
func (c Command) Launch(wait time.Duration) bool {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = append(os.Environ(), c.Env...)
	cmd.SysProcAttr = ownGroup()
	if err := cmd.Start(); err != nil || wait == 0 {
		return err == nil
	}

	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		return err == nil
	case <-time.After(wait):
		return true
	}
}

// ends keeps the start and the end of any amount of output.
type ends struct{ head, tail []byte }

const kept = 256 << 10

func (e *ends) Write(p []byte) (int, error) {
	n := min(len(p), kept-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, p[n:]...)
	if len(e.tail) > 2*kept {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-kept:])]
	}
	return len(p), nil
}

func (e *ends) String() string { return string(e.head) + string(e.tail) }

// Executable returns the path of the program with this name in a folder, which on Windows ends in .exe.
func Executable(folder, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(folder, name)
}

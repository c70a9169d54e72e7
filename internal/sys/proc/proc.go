// Package proc starts every child process of sentinela, within a time limit and leaving none behind.
//
// A [Command] is a plain value that describes a program, and its methods differ in what becomes of the output:
//
//   - [Command.Run] and [Command.RunApart] keep a bounded part of it, for a check whose failure is a normal result.
//   - [Command.Output] delivers all of it, for a command that must succeed.
//   - [Command.Detach] and [Command.Launch] discard it, for a program that outlives the hook.
//
// A command runs in a process group of its own, so that a timeout also ends the programs that the command started.
// The group is first asked to end, which lets git remove its lock files, and is then killed.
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
	"slices"
	"strings"
	"syscall"
	"time"
)

// Grace is how long a command that was told to end gets before it is killed. It is also how long output is still read
// after a command has ended, since a background child, as in "server &", may hold the pipe open for ever.
const Grace = 250 * time.Millisecond

// Command describes a program to run.
type Command struct {
	Args  []string // The program and its arguments.
	Dir   string   // The working directory, or "" for that of this process.
	Env   []string // NAME=value pairs that are added to the inherited environment.
	Unset []string // The names of variables that are not inherited.

	// Stdin is the text of standard input.
	Stdin string

	// Timeout is required by the methods that wait. With none, the command has timed out before it starts.
	Timeout time.Duration
	// Context, if set, ends the command early when its result is no longer wanted. It then counts as timed out.
	Context context.Context

	// Lightweight saves the cost of a process group and of signal handling, and a timeout kills the program at once.
	// It suits a short command that starts no others and holds no locks.
	Lightweight bool
}

// Result describes how a command ended.
type Result struct {
	Output   string // The start and the end of standard output and standard error.
	Code     int    // The exit status, or -1 if a signal ended the command.
	TimedOut bool
}

// Failed reports whether the command finished with a status other than 0. A timeout is not a failure.
func (r Result) Failed() bool { return r.Code != 0 && !r.TimedOut }

// Shell returns the arguments that run a command line in the POSIX shell.
func Shell(line string) []string { return []string{shell, "-c", line} }

// Run runs the command and waits for it. An error means that the command could not start.
func (c Command) Run() (Result, error) {
	var output boundedBuffer
	result, err := c.RunTo(&output, &output)
	result.Output = output.String()
	return result, err
}

// RunApart is like [Command.Run], but returns standard output by itself, and only standard error in the result.
func (c Command) RunApart() (stdout string, result Result, err error) {
	var out, errOut boundedBuffer
	result, err = c.RunTo(&out, &errOut)
	result.Output = errOut.String()
	return out.String(), result, err
}

// Output returns all of the standard output of a command that must succeed. The error of a command that fails or
// times out quotes its standard error.
func (c Command) Output() (string, error) {
	var stdout, stderr strings.Builder
	result, err := c.RunTo(&stdout, &stderr)
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("%s ended with status %d: %s", c.Args[0], result.Code, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), err
}

// RunTo is like [Command.Run], but sends the output to two writers that cannot fail, such as buffers.
func (c Command) RunTo(stdout, stderr io.Writer) (Result, error) {
	ctx, cancel := context.WithTimeout(cmp.Or(c.Context, context.Background()), c.Timeout)
	defer cancel()
	grace := Grace
	if c.Lightweight {
		grace = time.Second // No child holds the pipe, so a longer wait is free, and is safer on a busy machine.
	} else {
		// A signal that the client sends to this process does not reach another group, so it must be passed on.
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP, os.Interrupt)
		defer stop()
	}

	cmd := c.prepare(ctx, "NO_COLOR=1", "GIT_OPTIONAL_LOCKS=0")
	if c.Stdin != "" || !c.Lightweight {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = grace

	err := cmd.Run()
	timedOut := err != nil && ctx.Err() != nil && !errors.Is(err, exec.ErrWaitDelay)
	if cmd.ProcessState == nil && !timedOut {
		return Result{}, err
	}
	if timedOut && cmd.Process != nil && !c.Lightweight {
		_ = endGroup(cmd.Process, true)
	}
	return Result{Code: cmd.ProcessState.ExitCode(), TimedOut: timedOut}, nil
}

// prepare sets up the directory, environment and process group. [Command.Env] overrides the pairs in defaultEnv.
func (c Command) prepare(ctx context.Context, defaultEnv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	inherited := slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(c.Unset, name)
	})
	cmd.Env = slices.Concat(inherited, defaultEnv, c.Env)
	if !c.Lightweight {
		cmd.SysProcAttr = ownGroup()
		cmd.Cancel = func() error { return endGroup(cmd.Process, false) }
	}
	return cmd
}

// Detach starts the command with no time limit, input or output, and reports whether it started.
func (c Command) Detach() bool { return c.Launch(0) }

// Launch is like [Command.Detach], but also reports false if the command fails before wait has passed.
func (c Command) Launch(wait time.Duration) bool {
	cmd := c.prepare(context.Background())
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

// Executable returns the path of the program with this name in a folder. On Windows the path ends in ".exe".
func Executable(folder, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(folder, name)
}

// WaitFor waits for something that another process does. It polls until done returns true, atMost has passed, or ctx
// ends.
func WaitFor(ctx context.Context, atMost time.Duration, done func() bool) {
	deadline := time.Now().Add(atMost)
	for !done() && ctx.Err() == nil && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
	}
}

// keptBytes is how much a [boundedBuffer] keeps of the start of the output, and the least that it keeps of the end.
const keptBytes = 256 << 10

// boundedBuffer is a writer that keeps the start and the end of any amount of output, and drops the middle.
type boundedBuffer struct{ head, tail []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	n := min(len(p), keptBytes-len(b.head))
	b.head = append(b.head, p[:n]...)
	b.tail = append(b.tail, p[n:]...)
	// The tail may grow to twice its size, so that it is not moved on every write.
	if len(b.tail) > 2*keptBytes {
		b.tail = b.tail[:copy(b.tail, b.tail[len(b.tail)-keptBytes:])]
	}
	return len(p), nil
}

func (b *boundedBuffer) String() string { return string(b.head) + string(b.tail) }

package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shell is found on the PATH, where Git for Windows puts it for the hooks that run in its shell.
const shell = "sh"

// ownGroup starts a new process in its own process group, with no window.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{HideWindow: true, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// endGroup kills the leader and its descendants. Windows has no gentle form, so the first call does all the work.
func endGroup(leader *os.Process, again bool) error {
	if again {
		return nil // The process is gone, and its id may have been reused.
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

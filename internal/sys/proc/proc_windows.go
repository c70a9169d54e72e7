package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Git for Windows puts its shell on the PATH of the hooks that it runs.
const shell = "sh"

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{HideWindow: true, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func endGroup(leader *os.Process, again bool) error {
	if again {
		return nil // the first call was already by force, and the id may have been reused
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

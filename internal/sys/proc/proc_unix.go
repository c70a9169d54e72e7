//go:build unix

package proc

import (
	"os"
	"syscall"
)

const shell = "/bin/sh"

// ownGroup makes a new process the leader of its own process group.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// endGroup asks every process in the leader's group to end or, with force, kills them.
func endGroup(leader *os.Process, force bool) error {
	if force {
		return syscall.Kill(-leader.Pid, syscall.SIGKILL)
	}
	return syscall.Kill(-leader.Pid, syscall.SIGTERM)
}

//go:build unix

package proc

import (
	"os"
	"syscall"
)

const shell = "/bin/sh"

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func endGroup(leader *os.Process, force bool) error {
	if force {
		return syscall.Kill(-leader.Pid, syscall.SIGKILL)
	}
	return syscall.Kill(-leader.Pid, syscall.SIGTERM)
}

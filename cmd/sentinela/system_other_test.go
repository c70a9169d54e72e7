//go:build !linux

package main

import (
	"errors"
	"os/exec"
	"syscall"
)

func ownNetwork() *syscall.SysProcAttr   { return nil }
func ownMounts() *syscall.SysProcAttr    { return nil }
func unprivileged() *syscall.SysProcAttr { return nil }
func raiseLoopback() error               { return errors.New("the real-client suite needs Linux") }

func peakMemory(cmd *exec.Cmd) (float64, error) {
	return 0, errors.Join(cmd.Run(), errors.ErrUnsupported)
}

func killAtWrite(*exec.Cmd, int) (bool, error) { return false, errors.ErrUnsupported }

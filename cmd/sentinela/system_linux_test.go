package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func ownNetwork() *syscall.SysProcAttr {
	if os.Geteuid() == 0 {
		return &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWNET | syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
}

func raiseLoopback() error {
	if addresses, err := net.InterfaceAddrs(); err != nil || len(addresses) > 0 {
		return errors.Join(err, errors.New("not in an empty network namespace"))
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, _ := unix.NewIfreq("lo")
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// unprivileged starts a process that file permissions bind, even when the tests run as root.
func unprivileged() *syscall.SysProcAttr {
	if os.Geteuid() != 0 {
		return nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
}

// ownMounts starts a process that may mount a file system which nothing else sees.
func ownMounts() *syscall.SysProcAttr {
	attr := ownNetwork()
	attr.Unshareflags = syscall.CLONE_NEWNS
	return attr
}

// peakMemory runs a command and returns the most memory, in MB, that its process held.
// What wait reports would include the parent's, so it is read while the process is held at its exit.
func peakMemory(cmd *exec.Cmd) (megabytes float64, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer func() { _ = cmd.Wait() }() // the loop has reaped it; this waits for the copying of its streams
	pid := cmd.Process.Pid
	for {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(pid, &status, 0, nil); err != nil || !status.Stopped() {
			return megabytes / 1000, err
		}
		signal := status.StopSignal()
		if signal == syscall.SIGTRAP {
			signal = 0
			_ = syscall.PtraceSetOptions(pid, syscall.PTRACE_O_TRACEEXIT)
			report, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			_, rest, _ := strings.Cut(string(report), "VmHWM:")
			_, _ = fmt.Sscan(rest, &megabytes)
		}
		_ = syscall.PtraceCont(pid, int(signal))
	}
}

// killAtWrite runs a command and kills it as it enters its nth system call that changes a file, if it makes that many.
func killAtWrite(cmd *exec.Cmd, n int) (killed bool, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := cmd.Start(); err != nil {
		return false, err
	}
	defer func() { _ = cmd.Wait() }()
	const atCall = syscall.SIGTRAP | 0x80
	for pid := cmd.Process.Pid; ; {
		var status syscall.WaitStatus
		thread, err := syscall.Wait4(-pid, &status, syscall.WALL, nil)
		if err != nil || thread == pid && !status.Stopped() {
			return killed, err
		}
		if status.StopSignal() == atCall && isAboutToChangeAFile(thread) {
			if n--; n == 0 {
				killed = cmd.Process.Kill() == nil
			}
		}
		_ = syscall.PtraceSetOptions(thread, syscall.PTRACE_O_TRACECLONE|syscall.PTRACE_O_TRACESYSGOOD)
		_ = syscall.PtraceSyscall(thread, 0)
	}
}

func isAboutToChangeAFile(thread int) bool {
	var call struct {
		op            uint8
		_             [23]byte
		number, first uint64
	}
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if call.op != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return false
	}
	if call.number == unix.SYS_WRITE { // the runtime's writes to wake itself would make the count vary
		target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, call.first))
		return strings.HasPrefix(target, "/")
	}
	return slices.Contains([]uint64{unix.SYS_COPY_FILE_RANGE, unix.SYS_FSYNC, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2,
		unix.SYS_UNLINKAT, unix.SYS_MKDIRAT, unix.SYS_SYMLINKAT, unix.SYS_FCHMOD}, call.number)
}

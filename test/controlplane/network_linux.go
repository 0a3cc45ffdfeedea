package controlplane

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const inOwnNetwork = "WORKLOAD_EXPORTER_TEST_IN_OWN_NETWORK"

// The loopback of a new namespace is down, and a TestMain may need it.
func init() {
	if os.Getenv(inOwnNetwork) == "" {
		return
	}
	socket, socketErr := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	request, requestErr := unix.NewIfreq("lo")
	if err := errors.Join(socketErr, requestErr); err != nil {
		panic(err)
	}
	request.SetUint16(unix.IFF_UP)
	if err := errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket)); err != nil {
		panic(err)
	}
}

// InOwnNetwork reports whether the test runs in a network namespace that has only a loopback. If not, it runs the test in one first.
func InOwnNetwork(t *testing.T) bool {
	t.Helper()
	if os.Getenv(inOwnNetwork) != "" {
		return true
	}
	command := exec.CommandContext(t.Context(), os.Args[0], slices.Concat(os.Args[1:], []string{"-test.run=^" + t.Name() + "$", "-test.v", "-test.testlogfile="})...)
	command.Env = append(os.Environ(), inOwnNetwork+"=1")
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Cloneflags: syscall.CLONE_NEWNET}
	if os.Getuid() != 0 {
		command.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	output, err := command.CombinedOutput()
	if errors.Is(err, syscall.EPERM) {
		t.Skip("this machine allows no network namespace:", err)
	}
	if t.Logf("%s", output); err != nil {
		t.Error(err)
	}
	return false
}

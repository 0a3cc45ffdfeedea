package controlplane

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"
)

// Process is a program that runs in the background with its output in a file.
type Process struct {
	Command *exec.Cmd
	logFile string
	exited  chan struct{}
}

// StartProcess starts a program, appending its output to logFile.
func StartProcess(logFile, path string, args ...string) (*Process, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // the child has its own copy
	process := &Process{Command: exec.Command(path, args...), logFile: logFile, exited: make(chan struct{})}
	process.Command.Stdout, process.Command.Stderr = log, log
	dieWithParent(process.Command)
	if err := process.Command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = process.Command.Wait() // Signal reports the exit code
		close(process.exited)
	}()
	return process, nil
}

// Signal sends a signal, waits for the process to end, and returns its exit code. One that does not end is killed, which gives -1.
func (p *Process) Signal(signal os.Signal) int {
	_ = p.Command.Process.Signal(signal) // it may have ended already
	defer time.AfterFunc(2*time.Minute, func() { _ = p.Command.Process.Kill() }).Stop()
	<-p.exited
	return p.Command.ProcessState.ExitCode()
}

// Kill ends the process at once.
func (p *Process) Kill() { p.Signal(os.Kill) }

// Log returns all that the process has printed.
func (p *Process) Log() string {
	log, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// Await polls until check passes. It gives up if the process ends first.
func (p *Process) Await(ctx context.Context, timeout time.Duration, check func() error) error {
	deadline := time.After(timeout)
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-p.exited:
			err = fmt.Errorf("the process ended: %w", err)
		case <-deadline:
		case <-ctx.Done():
		}
		log := p.Log()
		const shown = 3000
		return fmt.Errorf("%w\nthe end of %s:\n%s", err, p.logFile, log[max(0, len(log)-shown):])
	}
}

var handedOut sync.Map

// FreeAddress returns a loopback address that nothing listens on, and never the same one twice.
func FreeAddress() string {
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			panic(err)
		}
		address := listener.Addr().String()
		_ = listener.Close() // nothing was accepted
		if _, used := handedOut.LoadOrStore(address, true); !used {
			return address
		}
	}
}

// Port returns the port of an address from FreeAddress.
func Port(address string) int {
	_, text, _ := net.SplitHostPort(address)
	port, _ := strconv.Atoi(text)
	return port
}

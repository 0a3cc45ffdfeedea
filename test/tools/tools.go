// Package tools finds the programs that tests run, building or installing the pinned versions if need be.
package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Root returns the checkout's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Find returns the path of a program. If it has to build or install it first, it says so on standard error.
func Find(name string) (string, error) {
	path, err := locate(name)
	if err != nil {
		return "", fmt.Errorf("cannot get %s: %w", name, err)
	}
	return path, nil
}

func locate(name string) (string, error) {
	if pinned, isGoTool := goTools[name]; isGoTool {
		return pinned.build(name)
	}
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	if name == "alertmanager" { // its Go module lacks the files of its UI, and does not build
		if path, err := exec.LookPath("prometheus-alertmanager"); err == nil {
			return path, nil
		}
		return "", errors.New("put it on PATH, for example with `apt-get install prometheus-alertmanager`")
	}
	return installFromCondaForge(name)
}

// longestRun makes a program that hangs fail its own test, by name, long before `go test` gives up on all of them.
const longestRun = 15 * time.Minute

// Run runs a program and returns its standard output.
func Run(ctx context.Context, name string, args ...string) (string, error) {
	path, err := Find(name)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, longestRun)
	defer cancel()
	return Output(exec.CommandContext(ctx, path, args...))
}

// Output returns a command's standard output. Its error holds all that the command printed.
func Output(command *exec.Cmd) (string, error) {
	var out, complaints bytes.Buffer
	command.Stdout, command.Stderr = &out, &complaints
	if err := command.Run(); err != nil {
		return out.String(), fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, slices.Concat(out.Bytes(), complaints.Bytes()))
	}
	return out.String(), nil
}

// BuildExporter builds the exporter into a folder.
func BuildExporter(folder string, flags ...string) (string, error) {
	binary := filepath.Join(folder, "workload_exporter")
	command := exec.Command("go", slices.Concat([]string{"build", "-o", binary}, flags, []string{"./cmd/workload_exporter"})...)
	command.Dir = Root()
	_, err := Output(command)
	return binary, err
}

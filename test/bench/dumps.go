//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// listFormat is one List as kubectl prints it.
type listFormat struct {
	name                  string
	head, separator, tail string
	item                  func(fixture.Object) ([]byte, error)
}

var listFormats = []listFormat{
	{
		name: "json", head: "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n        ", separator: ",\n        ", tail: "\n    ],\n    \"kind\": \"List\"\n}\n",
		item: func(object fixture.Object) ([]byte, error) { return json.MarshalIndent(object, "        ", "    ") },
	},
	{
		name: "yaml", head: "apiVersion: v1\nitems:\n", tail: "kind: List\n",
		item: func(object fixture.Object) ([]byte, error) { return yaml.Marshal([]fixture.Object{object}) },
	},
}

func (f listFormat) write(ctx context.Context, path string, scale fixture.Scale) (size int, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	out, before := bufio.NewWriter(file), f.head
	put := func(text string) {
		written, _ := out.WriteString(text) // Flush reports the error
		size += written
	}
	for batch := range scale.Batches() {
		for _, object := range batch {
			item, err := f.item(object)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return 0, err
			}
			put(before + string(item))
			before = f.separator
		}
	}
	put(f.tail)
	return size, out.Flush()
}

// measureDumps runs `metrics` and `check` on a cluster in which every Deployment is short of pods, so that each has an alert.
func measureDumps(ctx context.Context, scale fixture.Scale) error {
	scale.PendingPods = scale.Pods * 2 / 15
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary, err := tools.BuildExporter(folder)
	if err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("\n%d nodes, %d pods\tdump (MiB)\ttime (s)\tCPU (s)\tpeak memory (MiB)\tlines printed", scale.Nodes, scale.Pods)}
	for _, format := range listFormats {
		log.Printf("Writing and reading a %s dump", format.name)
		path := filepath.Join(folder, "dump")
		size, err := format.write(ctx, path, scale)
		if err != nil {
			return err
		}
		for _, args := range [][]string{{"metrics"}, {"check", "--fail-on=never"}} {
			cost, err := costOf(exec.CommandContext(ctx, binary, append(args, "--snapshot", path)...))
			if err != nil {
				return err
			}
			lines = append(lines, fmt.Sprintf("%s, %s\t%d\t%s", args[0], format.name, size>>20, cost))
		}
	}
	return printTable(lines)
}

// lineCounter keeps no output, since a child's peak memory is never reported below its parent's.
type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

func costOf(command *exec.Cmd) (columns string, err error) {
	var printed lineCounter
	var complaints bytes.Buffer
	command.Stdout, command.Stderr = &printed, &complaints
	start := time.Now()
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, &complaints)
	}
	state := command.ProcessState
	peakKiB := state.SysUsage().(*syscall.Rusage).Maxrss
	return fmt.Sprintf("%.1f\t%.1f\t%d\t%d", time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakKiB>>10, printed), nil
}

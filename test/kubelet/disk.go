//go:build e2e

package kubelet

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

//go:embed guest
var guestFiles embed.FS

// buildGuest returns the folder with the guest's kernel and disk. It builds them once for each kubelet and each version of guest/.
func buildGuest(ctx context.Context) (string, error) {
	kubelet, err := tools.Find("kubelet")
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	inputs := []byte(kubelet)
	for _, path := range testkit.Get(fs.Glob(guestFiles, "guest/*")) {
		inputs = append(inputs, testkit.Get(guestFiles.ReadFile(path))...)
	}
	built := filepath.Join(cache, "workload_exporter", fmt.Sprintf("guest-%.6x", sha256.Sum256(inputs)))
	if _, err := os.Stat(built); err == nil {
		return built, nil
	}
	// The rename keeps a build that was cut short out of the cache.
	partial := fmt.Sprint(built, ".", os.Getpid())
	defer func() { _ = os.RemoveAll(partial) }()
	if _, err := tools.Output(exec.CommandContext(ctx, "bash", filepath.Join(tools.Root(), "test/kubelet/guest/build.sh"), kubelet, partial)); err != nil {
		return "", fmt.Errorf("cannot build the guest, which takes Debian 12 on amd64, e2fsprogs and `apt-get update`: %w", err)
	}
	if err := os.Rename(partial, built); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return built, nil
}

// writeImages writes an archive with Image and the sandbox image. Both are busybox, asleep.
func writeImages(busybox, path string) error {
	program, err := os.ReadFile(busybox)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	testkit.Must(archive.WriteHeader(&tar.Header{Name: "bin/busybox", Mode: 0o755, Size: int64(len(program))}))
	testkit.Get(archive.Write(program))
	for applet := range strings.FieldsSeq("sh sleep tail dd httpd") {
		testkit.Must(archive.WriteHeader(&tar.Header{Name: "bin/" + applet, Typeflag: tar.TypeSymlink, Linkname: "busybox"}))
	}
	testkit.Must(archive.Close())
	layer := testkit.Get(tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil }))
	image := testkit.Get(mutate.AppendLayers(testkit.Get(mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Env: []string{"PATH=/bin"}, Cmd: []string{"sleep", "1000000"}},
	})), layer))
	return tarball.MultiRefWriteToFile(path, map[name.Reference]v1.Image{name.MustParseReference(Image): image, name.MustParseReference("test.invalid/pause:1"): image})
}

//go:build e2e

// Package kubelet runs a real kubelet, with containerd and crun, in a QEMU guest under software emulation.
// It needs no privileges. The guest can reach nothing but the API server, and QEMU listens on no port.
//
// The guest is slow. It may lose a container's lastState, and show one that exits at once as Ready for some seconds.
// containerd gives up on the end of a container after 10 seconds, so keep to one crashing pod at a time.
// It serves no logs and no exec, and it cannot pull an image.
package kubelet

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

const (
	// NodeName is the guest's name in the cluster. It has 1 CPU and 2 GiB.
	NodeName = "real"
	// Image is on the node from the start. It has sh, sleep, tail, dd and httpd.
	Image = "test.invalid/app:1"

	timeout = 10 * time.Minute
	// importDiskSize bounds the archive that Import takes.
	importDiskSize = 512 << 20
)

// Node is a running guest.
type Node struct {
	qemu   *controlplane.Process
	folder string
}

// Start boots a guest, with its files in folder, and waits until pods can be placed on it.
// The plane must come from controlplane.StartForRealNodes and run its controllers.
func Start(ctx context.Context, plane *controlplane.Plane, folder string) (*Node, error) {
	qemu, err := tools.Find("qemu-system-x86_64")
	if err != nil {
		return nil, fmt.Errorf("%w, for example with `apt-get install qemu-system-x86`", err)
	}
	built, err := buildGuest(ctx)
	if err != nil {
		return nil, err
	}
	n, busybox := &Node{folder: folder}, filepath.Join(built, "busybox")
	if err := errors.Join(writeImages(busybox, n.file("images.tar")), n.fillImportDisk(nil)); err != nil {
		return nil, err
	}
	n.qemu, err = controlplane.StartProcess(n.file("console.log"), qemu,
		// On a busy host, two virtual CPUs spend most of their time waiting for each other.
		"-accel", "tcg", "-cpu", "qemu64", "-smp", "1", "-m", "2G", "-nodefaults", "-display", "none", "-no-reboot",
		"-kernel", filepath.Join(built, "vmlinuz"), "-initrd", filepath.Join(built, "initrd"),
		"-append", "console=ttyS0 quiet panic=-1 mitigations=off init_on_alloc=0 transparent_hugepage=never nosoftlockup tsc=reliable no_timer_check NODE="+NodeName+" TOKEN="+plane.Token,
		"-drive", "format=raw,if=virtio,snapshot=on,file="+filepath.Join(built, "root.img"),
		"-drive", "format=raw,if=virtio,readonly=on,file="+n.file("images.tar"),
		"-drive", "format=raw,if=virtio,readonly=on,file="+n.file("import.img"),
		// "cmd:" starts a relay for each connection. The "tcp:" form carries only one, ever.
		"-netdev", fmt.Sprintf("user,id=net,net=10.96.0.0/16,host=10.96.0.2,dns=10.96.0.3,restrict=on,ipv6=off,guestfwd=tcp:10.96.0.1:443-cmd:%s nc 127.0.0.1 %d", busybox, controlplane.Port(plane.Address)),
		"-device", "virtio-net-pci,netdev=net,romfile=",
		"-serial", "stdio", "-serial", "unix:"+n.file("shell.sock")+",server=on,wait=off")
	if err != nil {
		return nil, err
	}
	if err := n.qemu.Await(ctx, timeout, func() error {
		node, err := plane.Client.CoreV1().Nodes().Get(ctx, NodeName, metav1.GetOptions{})
		if err == nil && (len(node.Spec.Taints) > 0 || !slices.ContainsFunc(node.Status.Conditions, isReady)) {
			return fmt.Errorf("the node is not ready: %v", node.Status.Conditions)
		}
		return err
	}); err != nil {
		n.Stop()
		return nil, err
	}
	return n, nil
}

func isReady(condition corev1.NodeCondition) bool {
	return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
}

func (n *Node) file(name string) string { return filepath.Join(n.folder, name) }

// fillImportDisk writes in place, since QEMU holds the file open.
func (n *Node) fillImportDisk(content []byte) error {
	return errors.Join(os.WriteFile(n.file("import.img"), content, 0o600), os.Truncate(n.file("import.img"), importDiskSize))
}

// Import loads an image archive into containerd, as an administrator would on a node.
func (n *Node) Import(path string) error {
	archive, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := n.fillImportDisk(archive); err != nil {
		return err
	}
	_, err = n.Run("ctr --namespace k8s.io images import /dev/vdc")
	return err
}

// Run runs one line in the guest's root shell, and returns what it printed. Calls must not overlap.
func (n *Node) Run(command string) (string, error) {
	shell, err := net.Dial("unix", n.file("shell.sock"))
	if err != nil {
		return "", err
	}
	defer func() { _ = shell.Close() }()
	const marker = "exit status of the command: "
	if _, err := fmt.Fprintf(shell, "(%s) < /dev/null; echo %s$?\n", command, marker); err != nil {
		return "", err
	}
	if err := shell.SetDeadline(time.Now().Add(timeout)); err != nil {
		return "", err
	}
	var output strings.Builder
	for lines := bufio.NewReader(shell); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return "", fmt.Errorf("%s: %w\n%s", command, err, &output)
		}
		text, status, ended := strings.Cut(line, marker)
		output.WriteString(text)
		if status = strings.TrimSpace(status); ended && status != "0" {
			return "", fmt.Errorf("%s: exit status %s\n%s", command, status, &output)
		} else if ended {
			return output.String(), nil
		}
	}
}

// Freeze makes the node go dark, until Thaw.
func (n *Node) Freeze() { testkit.Must(n.qemu.Command.Process.Signal(syscall.SIGSTOP)) }

// Thaw lets a frozen node go on.
func (n *Node) Thaw() { testkit.Must(n.qemu.Command.Process.Signal(syscall.SIGCONT)) }

// Stop ends the guest. Its disk is left as it was built.
func (n *Node) Stop() { n.qemu.Kill() }

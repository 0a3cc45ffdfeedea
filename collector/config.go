package collector

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
)

// Config says what to read and what to publish. Start from DefaultConfig.
type Config struct {
	// Kubeconfig and Context choose a live cluster, unless Snapshots or Demo is set.
	Kubeconfig, Context string
	// As and AsGroups are the user and the groups to impersonate there.
	As       string
	AsGroups []string
	// Snapshots are files or folders; "-" is Stdin.
	Snapshots []string
	Demo      bool
	// Now is a dump's clock. If zero, it is the newest moment in the dump.
	Now time.Time
	// Manifests hold workloads to be judged as if applied. Only the gauges that look ahead are published.
	Manifests []string
	// ManifestNamespace is for manifests that name none. If empty, it is the only one of Namespaces, or else the context's.
	ManifestNamespace string
	// DryRun asks the API server to admit one pod of each manifest, without storing it.
	DryRun bool
	Stdin  io.Reader
	// StaleAfter is how long a resource is trusted without word from the server.
	StaleAfter time.Duration
	// CustomWorkloads are custom kinds to read for their replica counts, each as RESOURCE.GROUP=.path.to.replicas.
	CustomWorkloads []string
	// TeamKeys are the labels whose value, the first that is found, is a workload's team.
	TeamKeys []string
	// GroupKeys are the labels of pods and templates whose value, the first that is found, names a group of workloads.
	GroupKeys []string
	// NodesFixed says that the cluster cannot add nodes.
	NodesFixed bool
	// NodesAdd lets manifests count on copies of the cluster's nodes, and NodesAny on nodes of any kind.
	NodesAdd, NodesAny bool

	DisabledCollectors              []string
	TopologyKeys                    []string
	Namespaces, NamespacesDenylist  []string
	MetricAllowlist, MetricDenylist []string
	Shard, TotalShards              int

	StatefulSetDeadline, DaemonSetDeadline, DefaultDeadline time.Duration

	Logger *slog.Logger
}

// DefaultConfig reads the cluster that kubectl would, and publishes everything.
func DefaultConfig() Config {
	return Config{
		StaleAfter:          150 * time.Second,
		TopologyKeys:        []string{"topology.kubernetes.io/zone"},
		GroupKeys:           []string{"workload-exporter/group", "rollout-group", "leaderworkerset.sigs.k8s.io/name", "actions.github.com/scale-set-name"},
		TotalShards:         1,
		StatefulSetDeadline: 15 * time.Minute,
		DaemonSetDeadline:   30 * time.Minute,
		DefaultDeadline:     10 * time.Minute,
		Logger:              slog.New(slog.DiscardHandler),
	}
}

func (c *Config) live() bool { return !c.Demo && len(c.Snapshots) == 0 }

func (c *Config) validate() error {
	readers := slices.DeleteFunc(slices.Concat(c.Snapshots, c.Manifests), func(path string) bool { return path != "-" })
	switch {
	case c.Demo && len(c.Snapshots) > 0:
		return errors.New("--demo and --snapshot cannot be used together")
	case c.live() && !c.Now.IsZero():
		return errors.New("--now sets the clock of a dump, so it needs --snapshot or --demo")
	case c.DryRun && (!c.live() || len(c.Manifests) == 0):
		return errors.New("--dry-run=server asks a cluster about manifests, so it needs --manifest and no dump")
	case c.NodesFixed && (c.NodesAdd || c.NodesAny):
		return errors.New("--nodes.add and --nodes.any contradict --nodes.fixed")
	case c.As == "" && len(c.AsGroups) > 0:
		return errors.New("--as-group needs --as")
	case len(readers) > 1:
		return errors.New("standard input (-) can be read only once")
	case c.TotalShards < 1 || c.Shard < 0 || c.Shard >= c.TotalShards:
		return fmt.Errorf("--shard must be from 0 to one less than --total-shards, but they are %d and %d", c.Shard, c.TotalShards)
	case c.StaleAfter < time.Second:
		return errors.New("--kube.stale-after must be a second or more")
	case min(c.StatefulSetDeadline, c.DaemonSetDeadline, c.DefaultDeadline) < time.Second:
		return errors.New("each --deadline.* flag must be a second or more")
	}
	for _, flag := range []struct {
		name string
		keys []string
	}{{"--topology.key", c.TopologyKeys}, {"--team.key", c.TeamKeys}, {"--group.key", c.GroupKeys}} {
		for _, key := range flag.keys {
			if problems := content.IsLabelKey(key); len(problems) > 0 {
				return fmt.Errorf("%s %q is not a label key: %s", flag.name, key, problems[0])
			}
		}
	}
	for _, namespace := range slices.Concat(c.Namespaces, c.NamespacesDenylist) {
		if len(content.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("%q is not the name of a namespace; --namespaces and --namespaces-denylist take exact names", namespace)
		}
	}
	return nil
}

func (c *Config) deriveOptions() derive.Options {
	options := derive.Options{
		TopologyKeys: slices.Compact(slices.SortedFunc(slices.Values(c.TopologyKeys), strings.Compare)),
		TeamKeys:     c.TeamKeys, NodesFixed: c.NodesFixed, NodesAdd: c.NodesAdd, NodesAny: c.NodesAny, FromDump: !c.live(),
	}
	special := map[cluster.Kind]time.Duration{cluster.KindStatefulSet: c.StatefulSetDeadline, cluster.KindDaemonSet: c.DaemonSetDeadline}
	for kind := range cluster.KindCount {
		options.Deadlines[kind] = cluster.Seconds(cmp.Or(special[kind], c.DefaultDeadline) / time.Second)
	}
	return options
}

func (c *Config) metricSettings() metrics.Settings {
	return metrics.Settings{
		Gate: len(c.Manifests) > 0, DisabledGroups: c.DisabledCollectors, Allowlist: c.MetricAllowlist, Denylist: c.MetricDenylist,
		Shard: c.Shard, TotalShards: c.TotalShards, Logger: c.Logger,
	}
}

// Group names a group of gauges that can be disabled.
type Group struct{ Name, Help string }

// Groups lists the values that Config.DisabledCollectors accepts.
func Groups() (groups []Group) {
	for name, help := range metrics.Groups {
		groups = append(groups, Group{name, help})
	}
	return groups
}

func (c *Config) ownsShardOf(name string) bool {
	return c.TotalShards == 1 || c.shardOf(name) == c.Shard
}

// shardOf must give the same answer in every release, or a rolling upgrade would drop or double series.
func (c *Config) shardOf(name string) int {
	const spreader = 0x9E3779B97F4A7C15 // names that differ in a digit have checksums with a pattern
	return int((uint64(crc32.ChecksumIEEE([]byte(name))) * spreader >> 32) % uint64(c.TotalShards))
}

func (c *Config) reportsNamespace(namespace string) bool {
	return (len(c.Namespaces) == 0 || slices.Contains(c.Namespaces, namespace)) && !slices.Contains(c.NamespacesDenylist, namespace) && c.ownsShardOf(namespace)
}

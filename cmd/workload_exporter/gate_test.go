package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func webManifest(replicas, podSpec string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: ` + replicas + `, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {` + podSpec + `}}}}` + "\n---\n"
}

func asking(resources string) string {
	return `containers: [{name: app, image: app, resources: {` + resources + `}}]`
}

func object(apiVersion, kind, name, rest string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: " + name + "}, " + rest + "}\n---\n"
}

func claim(class, size string) string {
	return object("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: "+class+", accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}}")
}

func TestTheGate(t *testing.T) {
	c := &Cluster{}
	c.Node("a", "zone-a")
	c.Node("b", "zone-b")
	c.Namespace("locked").Labels = map[string]string{"pod-security.kubernetes.io/enforce": "baseline"}
	c.StorageClass("disk", "Immediate")
	c.Deployment("busy/filler", 1, Requests("cpu", "1")).On("a")
	c.Deployment("old/web", 1, Label("tier", "front")).On("a")
	c.Job("old/migrate", time.Hour).Reports("Complete", "", time.Hour)
	c.BoundClaim("old/data", "a")
	c.Quota("tight/allowance", "requests.storage", "15Gi", "10Gi")
	c.Quota("strict/allowance", "limits.memory", "10Gi", "0")
	c.Add(&corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: "Container", Max: Resources("cpu", "1")}}}}, "v1", "LimitRange", "small/limits")
	small, large, mounts := asking(""), asking("requests: {cpu: 5}"), asking("")+", volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	job := func(hook, cpu string) string {
		return `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: "` + hook + `"}}, spec: {template: {spec: {restartPolicy: Never, ` + asking("requests: {cpu: "+cpu+"}") + "}}}}\n---\n"
	}
	for name, test := range map[string]struct {
		manifests, flags string
		code             int
		says             []string
	}{
		"a new namespace":       {webManifest("2", small), "-n fresh", 0, []string{"deployment fresh/web: new", "No problems found.", "of the dump on standard input"}},
		"kubectl's other flags": {webManifest("2", small), "--namespace=fresh -A -o=json", 0, []string{`"change": "new"`, `"namespace": "fresh"`}},
		"like nodes would do":   {webManifest("3", large), "", 1, []string{"1 more node like today's", "--nodes.add", "!Prometheus"}},
		"and are counted on":    {webManifest("3", large), "--nodes.add", 0, []string{"info WorkloadWillNotFit"}},
		"or ruled out":          {webManifest("3", large), "--nodes.fixed", 1, []string{"!--nodes.add"}},
		"they would not do":     {webManifest("1", asking("requests: {cpu: 50}")), "--nodes.add", 1, []string{"--nodes.any"}},
		"a DaemonSet's runtime": {`{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: box}, handler: box, scheduling: {nodeSelector: {topology.kubernetes.io/zone: zone-a}}}` + "\n---\n" +
			object("apps/v1", "DaemonSet", "agent", "spec: {template: {spec: {runtimeClassName: box, "+small+"}}}"), "", 1, []string{"1 of its 2 pods", "rules out b"}},
		"a device that none has": {webManifest("1", asking("limits: {nvidia.com/gpu: 1}")), "", 1, []string{"no node advertises", "--nodes.any"}},
		"any node would":         {webManifest("1", asking("limits: {nvidia.com/gpu: 1}")), "--nodes.any", 0, []string{"info WorkloadWillNotFit"}},
		"but not for a pin":      {webManifest("1", small+", nodeSelector: {kubernetes.io/hostname: z}"), "--nodes.any", 1, nil},
		"nor for a quota":        {webManifest("3", large) + object("v1", "ResourceQuota", "q", "spec: {hard: {pods: 2}}"), "--nodes.any", 1, []string{"Quota q"}},
		"nor for a shared disk":  {webManifest("2", mounts) + claim("disk", "1Gi"), "--nodes.any", 1, []string{"VolumeConflict"}},
		"an absurd count":        {webManifest("2147483647", large), "--nodes.add", 1, nil},
		"pod-level limits":       {webManifest("3", small+", resources: {limits: {cpu: 5}}"), "", 1, []string{"5 cpu"}},
		"an overhead": {webManifest("3", small+", runtimeClassName: vm") + object("node.k8s.io/v1", "RuntimeClass", "vm", "handler: vm, overhead: {podFixed: {cpu: 5}}"), "", 1,
			[]string{"Only 2 of its 3"}},
		"preemption": {webManifest("2", asking("requests: {cpu: 8}")+", priorityClassName: gold") + object("scheduling.k8s.io/v1", "PriorityClass", "gold", "value: 9"), "", 0,
			[]string{"info WorkloadWillPreempt", "of deployment busy/filler"}},
		"Pod Security":                {webManifest("1", small+", hostNetwork: true"), "-n locked", 1, []string{"PodSecurity baseline:latest by host namespaces"}},
		"unless the release lifts it": {webManifest("1", small+", hostNetwork: true") + "{apiVersion: v1, kind: Namespace, metadata: {name: locked, labels: {pod-security.kubernetes.io/enforce: privileged}}}", "-n locked", 0, nil},
		"a LimitRange":                {webManifest("1", asking("limits: {cpu: 2}")), "-n small", 1, []string{"LimitRange limits sets max to 1 for cpu, and container app has 2."}},
		"its default limit":           {webManifest("1", asking("requests: {cpu: 2}")), "-n small", 1, []string{"the default limit of LimitRange limits"}},
		"no pod, no refusal":          {webManifest("0", asking("limits: {cpu: 2}")), "-n small", 0, nil},
		"must specify":                {webManifest("1", small), "-n strict", 1, []string{"must specify limits.memory, and container app does not"}},
		"waived for the pod":          {webManifest("1", small+", resources: {limits: {memory: 1Gi}}"), "-n strict", 0, nil},
		"a storage quota":             {webManifest("1", mounts) + claim("disk", "6Gi"), "-n tight", 1, []string{"tight/web", "limits requests.storage to 15Gi, and it would make 16Gi"}},
		"a claim by itself":           {claim("disk", "6Gi"), "-n tight", 1, []string{"tight/data (persistentvolumeclaim)"}},
		"a class that is missing":     {webManifest("1", mounts) + claim("dsik", "1Gi"), "", 1, []string{"dsik"}},
		"unless a volume fits": {webManifest("1", mounts) + claim("hand", "1Gi") +
			object("v1", "PersistentVolume", "v", "spec: {storageClassName: hand, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}}"), "", 0, nil},
		"a claim's class":        {claim("other", "10Gi"), "-n old", 1, []string{"spec.storageClassName cannot be changed"}},
		"a selector":             {strings.ReplaceAll(webManifest("1", small), "app: web", "name: web"), "-n old", 1, []string{"spec.selector cannot be changed"}},
		"one that does not fit":  {strings.Replace(webManifest("1", small), "app: web", "name: web", 1), "", 1, []string{"does not match"}},
		"a Job's template":       {job("", "1"), "-n old", 1, []string{"spec.template cannot be changed"}},
		"but not a hook's":       {job("pre-upgrade", "1"), "-n old", 0, nil},
		"a hook that runs first": {job("pre-install", "7") + webManifest("2", large), "", 0, nil},
		"a Job that may not":     {job("", "7") + webManifest("2", large), "", 1, []string{"which of the release's controllers acts first"}},
		"hooks that never run":   {job("pre-delete,test", "70") + strings.Replace(object("v1", "Pod", "t", "spec: {}"), "name: t", "name: t, annotations: {helm.sh/hook: test}", 1), "", 0, []string{"Nothing was skipped"}},
		"a bare pod":             {object("v1", "Pod", "t", "spec: {}"), "", 2, []string{"could not judge Pod default/t"}},
		"which may be accepted":  {object("v1", "Pod", "t", "spec: {}"), "--allow-unseen", 0, nil},
		"another scheduler":      {webManifest("1", small+", schedulerName: volcano"), "", 2, []string{"not modelled"}},
		"another namespace":      {strings.Replace(webManifest("1", small), "name: web", "name: web, namespace: other", 1), "-n fresh", 2, []string{"deployment other/web", "-A"}},
		"an old budget":          {object("policy/v1beta1", "PodDisruptionBudget", "keep", "spec: {}"), "", 2, []string{`PodDisruptionBudget "keep"`, "--api-versions policy/v1/PodDisruptionBudget"}},
		"an old Ingress":         {object("extensions/v1beta1", "Ingress", "web", "spec: {}"), "", 2, []string{"--api-versions networking.k8s.io/v1/Ingress"}},
		"no server to ask":       {webManifest("1", small), "--dry-run=server", 2, []string{"no dump"}},
		"Markdown stays text": {webManifest("1", small+`, nodeSelector: {a: "<b>|[x](http://y) @all"}`), "-o markdown", 1,
			[]string{"| warning | default/web (deployment) | WorkloadWillNotFit |", `\<b\>\|\[x\](http<!-- -->://y) @<!-- -->all`, "- deployment default/web: new"}},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "release.yaml")
			testkit.Must(os.WriteFile(path, []byte(test.manifests), 0o600))
			got := execute(t, string(c.JSON()), strings.Fields("check --snapshot - -f "+path+" "+test.flags)...)
			if testkit.Says(t, got.out+got.err, test.says...); got.code != test.code {
				t.Errorf("want exit %d, got %v", test.code, got)
			}
		})
	}
}

func TestTheGateJudgesWhatADumpLacks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "release.yaml")
	for _, lacking := range []string{"Deployment", "ReplicaSet"} {
		for _, test := range []struct {
			replicas, cpu string
			code          int
			says          string
		}{{"1", "3", exitOK, "web: new template\n"}, {"3", "3", exitFindings, "1 to 3 replicas"}, {"1", "6", exitFindings, "WorkloadRolloutDeadlocked"}} {
			if lacking == "Deployment" && test.cpu == "6" { // the template may be the live one
				test.code, test.says = exitOK, "WorkloadRolloutWillDeadlock"
			}
			c := &Cluster{}
			c.Node("a", "")
			c.Deployment("default/web", 1, Requests("cpu", "3")).On("a")
			testkit.Must(os.WriteFile(path, []byte(webManifest(test.replicas, asking("requests: {cpu: "+test.cpu+"}"))), 0o600))
			if got := execute(t, string(c.Without(lacking).JSON()), "check", "--snapshot", "-", "-f", path); got.code != test.code || !strings.Contains(got.out, test.says) {
				t.Errorf("%v without %s: %v", test, lacking, got)
			}
		}
	}
}

func TestFailingInsideTheDeadline(t *testing.T) {
	c := &Cluster{}
	c.Node("a", "")
	web := c.Deployment("shop/web", 3)
	web.On("a", "a", "a")
	web.Update(Image("v2")).Began(time.Minute).On("a").Waiting("ImagePullBackOff", time.Minute)
	for threshold, want := range map[string]int{"warning": exitOK, "failing": exitFindings} {
		if got := execute(t, string(c.JSON()), "check", "--snapshot", "-", "--now", Now.Format(time.RFC3339), "--fail-on", threshold); got.code != want {
			t.Errorf("%s: %v", threshold, got)
		}
	}
	if got := execute(t, string(c.JSON()), "explain", "--snapshot", "-", "deploy", "web", "--namespace", "shop"); !strings.HasPrefix(got.out, "deployment shop/web") {
		t.Error(got)
	}
}

package message

import (
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// This is the table of known forms. An upstream that names no project is a file of Kubernetes.

const (
	rpcError    = `rpc error: code = \w+ desc = `
	quoted      = `"[^"]*"`
	byItself    = " The kubelet then starts the container by itself."
	freeTheDisk = "Free disk space on that node, or cordon it and delete the pod."
)

// Pull is the message of a container whose image cannot be pulled. It starts with the reason for waiting.
var Pull = &Source{Name: "Pull", component: "the container runtime", wrapper: layers(failedPull+quoted+`: `, `ImagePullBackOff: `, `Back-off pulling image(?: `+quoted+`)?(?:: )?`, `ErrImagePull: `, rpcError), forms: []form{
	{upstream: "pkg/kubelet/images/image_manager.go", pattern: pattern(`^InvalidImageName`), withheld: true, // it repeats pieces of the name
		phrase: "the name is not valid", remedy: "Correct the image name, or roll back."},
	{upstream: "pkg/kubelet/images/image_manager.go", pattern: pattern(`^ErrImageNeverPull`),
		phrase: "it is not on the node, and imagePullPolicy is Never", remedy: "Load the image onto the node, or change imagePullPolicy."},
	{upstream: "pkg/kubelet/images/image_manager.go", pattern: pattern(`^SignatureValidationFailed`), partial: true,
		phrase: "the node's policy does not accept its signature", remedy: "Sign the image, or change that policy."},
	{upstream: "pkg/kubelet/images/helpers.go", pattern: pattern(`pull QPS exceeded`),
		phrase: "the kubelet limits its own rate of pulls", remedy: "Wait for the next try, or raise the kubelet's registryPullQPS."},
	{upstream: "distribution registry/api/errcode/register.go", pattern: pattern(`(?i)toomanyrequests|too many requests`),
		blames: cluster.CulpritRegistry, phrase: "the registry limits the rate of pulls", remedy: "Give the pod an imagePullSecret for that registry, or use a mirror."},
	{upstream: "containerd core/images/image.go, containers/image internal/manifest/oci_index.go", pattern: pattern(`no match for platform|no image found in (?:image index|manifest list)`),
		phrase: "it is not built for the node's platform", remedy: "Build it for that platform, or select nodes by kubernetes.io/arch."},
	{upstream: "Linux ENOSPC", pattern: pattern(`no space left on device`), blames: cluster.CulpritNode, phrase: "the node's disk is full", remedy: freeTheDisk},
	{upstream: "containerd core/remotes/docker/resolver.go, distribution registry/api/errcode/register.go",
		pattern: pattern(`(?i)(?:^|\s)(?:unauthorized|forbidden|authorization failed|authentication required)\b|(?:^|: |access )denied\b`),
		blames:  cluster.CulpritSecret, phrase: "the registry denies access", remedy: "Correct the image name or the pod's imagePullSecrets."},
	{upstream: "containerd core/remotes/docker/resolver.go, distribution registry/api/errcode/register.go", pattern: pattern(`(?i)[:@]\w[\w.:-]*: not found|404 Not Found|manifest for \S+ not found|manifest unknown|name unknown`),
		phrase: "the registry does not have it", remedy: "Correct the image name or tag, push the image, or roll back."},
	{upstream: "containerd core/remotes/errors/errors.go, pkg/kubelet/images/image_manager.go", pattern: pattern(`^RegistryUnavailable|: 5\d\d [A-Z]`), partial: true,
		blames: cluster.CulpritRegistry, phrase: "the registry fails with a server error", remedy: "Repair the registry, or use a mirror."},
	{upstream: "Go crypto/x509, net/http", pattern: pattern(`x509: |server gave HTTP response to HTTPS client`), partial: true,
		blames: cluster.CulpritRegistry, phrase: "the node cannot reach the registry over trusted TLS", remedy: "Correct the registry's certificate, or have the node's runtime trust it."},
	{upstream: "Go net", pattern: pattern(`dial tcp|no such host|[ .][Tt]imeout|tls: |connection reset|deadline exceeded`), general: true,
		blames: cluster.CulpritRegistry, phrase: "the node cannot reach the registry", remedy: "Correct the image name, or repair the registry or the node's route to it."},
}}

// Config is the message of a container for which the kubelet cannot work out a configuration.
var Config = &Source{Name: "Config", component: "the kubelet", wrapper: layers(), forms: []form{
	{upstream: "pkg/kubelet/kubelet_pods.go", pattern: pattern(`^(?i:secret) "<name>" not found`),
		blames: cluster.CulpritSecret, named: "$1", phrase: "Secret $1 does not exist", remedy: "Create it in namespace $namespace, or correct the reference to it." + byItself},
	{upstream: "pkg/kubelet/kubelet_pods.go", pattern: pattern(`^(?i:configmap) "<name>" not found`),
		blames: cluster.CulpritConfigMap, named: "$1", phrase: "ConfigMap $1 does not exist", remedy: "Create it in namespace $namespace, or correct the reference to it." + byItself},
	{upstream: "pkg/kubelet/kubelet_pods.go", pattern: pattern(`^couldn't find key <key> in <word> <name>/<name>`),
		phrase: "there is no key $1 in $2 $3/$4", remedy: "Add that key, or correct the reference to it." + byItself},
	{upstream: "pkg/kubelet/kuberuntime/security_context_others.go", pattern: pattern(`^container has runAsNonRoot and image will run as root|^container's runAsUser breaks non-root policy`),
		phrase: "it has runAsNonRoot and would run as root", remedy: "Set runAsUser to a user other than 0, or use an image that has one."},
	{upstream: "pkg/kubelet/kuberuntime/security_context_others.go", pattern: pattern(`^container has runAsNonRoot and image has non-numeric user`),
		phrase: "it has runAsNonRoot, and its image gives the user by name", remedy: "Set runAsUser to that user's number."},
	{upstream: "pkg/kubelet/kubelet_pods.go", pattern: pattern(`^failed to (?:prepare subPath|create subPath directory) for volumeMount "<name>"`),
		phrase: "the subPath of its mount $1 cannot be prepared", remedy: "Correct the subPath, or read the kubelet's log on that node for the reason."},
	{upstream: "pkg/kubelet/util/manager/watch_based_manager.go", pattern: pattern(`^failed to sync <word> cache`),
		phrase: "the kubelet cannot read a $1 from the API server", remedy: "Check the node's connection to the API server."},
	environment,
}}

// environment is withheld since it may quote the value.
var environment = form{upstream: "runc libcontainer/env.go", pattern: pattern(`environment variable|[Ss]etenv`), withheld: true,
	phrase: "one of its environment variables is refused", remedy: "Look for a NUL byte in the values that it takes from Secrets and ConfigMaps."}

var initKilled = form{upstream: "runc libcontainer/process_linux.go, crun", pattern: pattern(`container init was OOM-killed|OOM: the memory limit could be too low`), sign: cluster.SignTooLittleMemory,
	phrase: "it was OOM-killed while it was set up, so its memory limit is too low to start", remedy: "Raise the memory limit, and check its unit: 128m is not 128Mi."}

var limitBelowUse = form{upstream: "opencontainers/cgroups fs/memory.go", pattern: pattern(`unable to set memory limit to \d+ \(current usage`), sign: cluster.SignTooLittleMemory,
	phrase: "it would be OOM-killed while it is set up, so its memory limit is too low to start", remedy: initKilled.remedy}

const (
	firstWord      = `^exec: \\*"<path>(?:[ \\"].*)?: `
	correctCommand = "Correct the container's command, or use an image that has it. Each argument must be an item of its own."
)

// Start is the message of a container that the runtime cannot create or start.
var Start = &Source{Name: "Start", component: "the container runtime", wrapper: layers(
	rpcError, `failed to start container `+quoted+`: `, `Error response from daemon: `, `failed to create (?:containerd task|shim task|shim|task for container): `,
	`container create failed: (?:time=`+quoted+` level=error msg=")?`, `(?:OCI runtime|runc) create failed: `, `\w+\.go:\d+: `,
	`unable to start container process: `, `starting container process caused:? "?`, `error during container init: `,
), forms: []form{
	environment,
	{upstream: "runc libcontainer/configs/config.go", pattern: pattern(`error running (?:\w+ )?hook #\d`), partial: true,
		phrase: "a hook of the container runtime fails", remedy: "Check the hooks on that node, such as a GPU toolkit's."},
	{upstream: "runc libcontainer/standard_init_linux.go", pattern: pattern(firstWord + `(?:executable file not found|no such file or directory)`),
		phrase: "its command $1 does not exist", remedy: correctCommand},
	{upstream: "runc libcontainer/standard_init_linux.go", pattern: pattern(firstWord + `(?:permission denied|is a directory)`),
		phrase: "its command $1 is not executable", remedy: "Make that file executable for the container's user, or correct the command."},
	{upstream: "crun src/libcrun/utils.c", pattern: pattern("^executable file `<path>(?:\\s.*)?` not found"), phrase: "its command $1 does not exist", remedy: correctCommand},
	{upstream: "runc libcontainer/standard_init_linux.go, crun src/libcrun/utils.c", pattern: pattern("exec: \\\\*\"|executable file `"), partial: true, general: true,
		phrase: "its command cannot be run", remedy: correctCommand},
	{upstream: "containerd internal/cri/opts/spec_opts.go", pattern: pattern(`no command specified`), phrase: "neither it nor its image has a command", remedy: "Give the container a command."},
	{upstream: "runc libcontainer/rootfs_linux.go", pattern: pattern(`^error mounting ` + quoted + ` to rootfs at "<path>"`), partial: true,
		phrase: "a volume cannot be mounted at $1", remedy: "Check that the mount and its subPath put a file on a file, or a directory on a directory."},
	{upstream: "runc libcontainer/init_linux.go", pattern: pattern(`chdir to cwd `), phrase: "it cannot enter its working directory", remedy: "Correct workingDir, or the user that it runs as."},
	initKilled, limitBelowUse,
	{upstream: "containerd internal/cri/server/container_create.go", pattern: pattern(`failed to reserve container name|context deadline exceeded`), general: true, // they take turns
		blames: cluster.CulpritNode, phrase: "the container runtime does not finish creating it in time", remedy: "Check the load on that node's disk, or cordon it and delete the pod."},
	{upstream: "Linux ENOSPC", pattern: pattern(`no space left on device`), partial: true, blames: cluster.CulpritNode, phrase: "the node has no space left", remedy: freeTheDisk},
}}

// Probe is the message of a failed probe. None is quoted, since it may hold the probe's output.
var Probe = &Source{Name: "Probe", component: "the kubelet", wrapper: layers(`\w+ probe (?:failed|errored[\w ]*): `), forms: []form{
	{upstream: "pkg/probe/http/http.go", pattern: pattern(`^HTTP probe failed with statuscode: <status>\b`), withheld: true, phrase: "HTTP status $1"},
	{upstream: "Go net/http/response.go", pattern: pattern(request + `(?:net/http: HTTP/1.x transport connection broken: )?malformed HTTP `), withheld: true, sign: cluster.SignWrongProtocol,
		phrase: "does not speak HTTP", remedy: "Use a grpc or tcpSocket probe there, or aim the probe at a port that serves HTTP"},
	{upstream: "Go net/http/client.go, crypto/tls/conn.go", pattern: pattern(request + `(?:http: server gave HTTP response to HTTPS client|tls: first record does not look like)`), withheld: true, sign: cluster.SignWrongProtocol,
		phrase: "does not speak HTTPS", remedy: "Correct the probe's scheme, or aim it at a port that serves HTTPS"},
	{upstream: "Go net", pattern: pattern(`connect: connection refused`), withheld: true, sign: cluster.SignNoAnswer, phrase: "connection refused"},
	{upstream: "pkg/probe/grpc/grpc.go", pattern: pattern(`^timeout: health rpc did not complete`), withheld: true, phrase: "timeout"},
	{upstream: "Go net, pkg/probe/grpc/grpc.go", pattern: pattern(`^timeout: failed to connect service|dial tcp \S+ (?:i/o timeout|connect: connection timed out)|while waiting for connection`),
		withheld: true, sign: cluster.SignNoAnswer, phrase: "timeout"},
	{upstream: "Go net/http", pattern: pattern(request + `context deadline exceeded`), general: true, withheld: true, sign: cluster.SignNoAnswer, phrase: "timeout"},
	{upstream: "Go net, pkg/probe/exec/exec.go", pattern: pattern(`context deadline exceeded|i/o timeout|timed out`), general: true, withheld: true, phrase: "timeout"},
	{upstream: "pkg/kubelet/prober/prober.go", pattern: pattern(``), general: true, withheld: true},
}}

// request is how Go's client starts an error.
const request = `^Get ` + quoted + `: `

// Stop is the message of an Event about a pod that the kubelet cannot stop.
var Stop = &Source{Name: "Stop", component: "the container runtime", wrapper: layers(`error killing pod: \[?`), forms: []form{
	{upstream: "pkg/kubelet/container/sync_result.go", pattern: pattern(`^failed to "KillContainer" for "<name>" with KillContainerError: `), partial: true,
		phrase: "the container runtime cannot stop container $1", remedy: "Look on that node for a process that hangs on a disk or a mount, and restart the container runtime or the node."},
	{upstream: "containerd internal/cri/server/sandbox_stop.go", pattern: pattern(killSandbox + `.*failed to destroy network`), partial: true,
		phrase: "the network plugin cannot take down its network", remedy: "Check the network plugin's pod on that node."},
	{upstream: "pkg/kubelet/container/sync_result.go", pattern: pattern(killSandbox), general: true, partial: true, phrase: "the container runtime cannot stop its sandbox"},
}}

const killSandbox = `^failed to "KillPodSandbox" for `

const (
	replicaCalculator = "pkg/controller/podautoscaler/replica_calculator.go"
	metricsClient     = "pkg/controller/podautoscaler/metrics/client.go"
	giveRequests      = "Give every container that request, injected ones too, or scale on a ContainerResource metric."
)

// Autoscaler is the message of a HorizontalPodAutoscaler that cannot work out or set a count.
var Autoscaler = &Source{Name: "Autoscaler", component: "the autoscaler", wrapper: layers(
	`the HPA was unable to compute the replica count: `, `failed to get \w+ (?:utilization|usage): `,
), forms: []form{
	{upstream: replicaCalculator, pattern: pattern(`^missing request for <resource> in container <name>`),
		phrase: "there is a missing request for $1 in container $2, so its metrics give no utilization", remedy: giveRequests},
	{upstream: replicaCalculator, pattern: pattern(`^missing (?:pod-level )?request for <resource>`), general: true,
		phrase: "there is a missing request for $1, so its metrics give no utilization", remedy: giveRequests},
	{upstream: metricsClient, pattern: pattern(`unable to fetch metrics from resource metrics API`),
		phrase: "the resource metrics API gives no metrics", remedy: "Install or repair metrics-server: kubectl get apiservice v1beta1.metrics.k8s.io"},
	{upstream: metricsClient, pattern: pattern(`unable to fetch metrics from (?:custom|external) metrics API`), partial: true,
		phrase: "the custom or external metrics API gives no metrics", remedy: "Check the metrics adapter, and the metric's name."},
	{upstream: metricsClient + ", " + replicaCalculator, pattern: pattern(`no metrics returned|did not receive metrics for`),
		phrase: "there are no metrics for its pods", remedy: "Check that the metrics source can reach those pods and their nodes, and knows the metric."},
	{upstream: "pkg/controller/podautoscaler/horizontal.go", pattern: pattern(`^pods by selector \S+ are controlled by multiple HPAs`), partial: true,
		phrase: "several autoscalers select its pods", remedy: "Keep one autoscaler, or give each workload a selector that matches only its own pods."},
}}

// Devices is the message of an Event about a pod whose resource claim cannot be created.
var Devices = &Source{Name: "Devices", component: "the resource claim controller", wrapper: layers(`PodResourceClaim [a-z0-9-]+: `), forms: []form{
	{upstream: "pkg/controller/resourceclaim/controller.go", pattern: pattern(`^resource claim template "<name>": resourceclaimtemplate\S* ` + quoted + ` not found`), sign: cluster.SignLasting,
		phrase: "ResourceClaimTemplate $1 does not exist", remedy: "Create it in namespace $namespace, or correct resourceClaimTemplateName."},
}}

// Sandbox is the message of an Event about a pod's sandbox or network.
var Sandbox = &Source{Name: "Sandbox", component: "the container runtime", wrapper: layers(
	`Failed to create pod sandbox: `, rpcError, `failed to setup network for sandbox `+quoted+`: `, `failed to get sandbox runtime: `, `unable to get OCI runtime for sandbox `+quoted+`: `,
	`failed to create pod network sandbox \S+: `, `error adding pod \S+ to CNI network `+quoted+`: `,
), forms: []form{
	{upstream: "containernetworking/plugins ipam/host-local, amazon-vpc-cni-k8s cmd/routed-eni-cni-plugin", pattern: pattern(`no IP addresses available|failed to assign an IP address`),
		blames: cluster.CulpritNode, phrase: "the network plugin has no IP address for it", remedy: "Free or add addresses in that node's range or subnet, or cordon the node and delete the pod."},
	{upstream: "containernetworking/cni libcni/api.go", pattern: pattern(`^plugin type="<name>"(?: name=` + quoted + `)? failed \(add\)`), partial: true, general: true,
		phrase: "the network plugin $1 cannot set up its network", remedy: "Check that plugin's pod on the node, or cordon the node and delete the pod."},
	{upstream: "pkg/kubelet/kubelet.go, cri-o/ocicni pkg/ocicni/ocicni.go", pattern: pattern(`^network is not ready|cni plugin not initialized|[Nn]o CNI configuration file`),
		blames: cluster.CulpritNode, phrase: "the node's network plugin is not ready", remedy: "Check the network plugin's pod on that node, or cordon the node and delete the pod."},
	initKilled, limitBelowUse,
	{upstream: "containerd internal/cri/config/config.go", pattern: pattern(`^no runtime for "<name>" is configured`), sign: cluster.SignLasting,
		phrase: "the node has no runtime handler $1", remedy: "Install that handler, or have the RuntimeClass select the nodes that have it."},
	{upstream: "containerd internal/cri/server/podsandbox/sandbox_run.go", pattern: pattern(`^failed to get sandbox image`), partial: true,
		blames: cluster.CulpritNode, phrase: "the node cannot pull its sandbox image", remedy: "Check the runtime's sandbox image, and the node's access to that registry."},
	{upstream: "grpc-go internal/transport", pattern: pattern(`^connection error: .*dial unix`),
		blames: cluster.CulpritNode, phrase: "the kubelet cannot reach the container runtime", remedy: "Restart the container runtime on that node, or cordon it and delete the pod."},
}}

const (
	operations  = "pkg/volume/util/operationexecutor/operation_generator.go"
	forVolume   = `^\w+\.\w+ failed for volume "<name>" ?: `
	mountsAgain = " The kubelet then mounts it by itself."
	// A driver's first try times out, and the next ones find it still under way.
	tooSlow = `(?:rpc error: code = (?:DeadlineExceeded|Aborted|Canceled) |timed out waiting|context deadline exceeded)`
)

// Mount is the message of an Event about a volume that cannot be attached or mounted.
var Mount = &Source{Name: "Mount", component: "the volume plugin", wrapper: layers(), forms: []form{
	{upstream: "pkg/volume/secret/secret.go", pattern: pattern(forVolume + `\[?secret "<name>" not found`), sign: cluster.SignLasting,
		blames: cluster.CulpritSecret, named: "$2", phrase: "volume $1 needs Secret $2, which does not exist", remedy: "Create it in namespace $namespace, or correct the volume." + mountsAgain},
	{upstream: "pkg/volume/configmap/configmap.go", pattern: pattern(forVolume + `\[?configmap "<name>" not found`), sign: cluster.SignLasting,
		blames: cluster.CulpritConfigMap, named: "$2", phrase: "volume $1 needs ConfigMap $2, which does not exist", remedy: "Create it in namespace $namespace, or correct the volume." + mountsAgain},
	{upstream: "pkg/volume/secret/secret.go, pkg/volume/configmap/configmap.go", pattern: pattern(forVolume + `(?:configmap )?references non-existent (?:secret|config) key: <key>`), sign: cluster.SignLasting,
		phrase: "volume $1 needs the key $2, which does not exist", remedy: "Add that key, or correct the volume's items." + mountsAgain},
	{upstream: "pkg/volume/projected/projected.go", pattern: pattern(forVolume + `failed to fetch token: serviceaccounts "<name>" not found`), sign: cluster.SignLasting,
		blames: cluster.CulpritServiceAccount, named: "$2", phrase: "volume $1 needs service account $2, which does not exist", remedy: "Create it in namespace $namespace, and delete the pod."},
	{upstream: "pkg/volume/hostpath/host_path.go", pattern: pattern(forVolume + `hostPath type check failed: <path> is not a`), sign: cluster.SignLasting,
		phrase: "volume $1 needs $2 on the node, which is missing or of another type", remedy: "Create that path on the node, or correct the hostPath and its type."},
	{upstream: "pkg/volume/csi/csi_client.go", pattern: pattern(forVolume + `(?:kubernetes\.io/csi: [\w. ]+: )?driver name <name> not found in the list of registered CSI drivers`),
		phrase: "volume $1 needs the CSI driver $2, which is not registered on the node", remedy: "Get that driver's node pod running there, and check its tolerations."},
	{upstream: "pkg/controller/volume/attachdetach/reconciler/reconciler.go", pattern: pattern(`^Multi-Attach error for volume "<name>"`),
		phrase: "volume $1 is still attached to another node (Multi-Attach)", remedy: "Stop the pod that has it. If that node is off for good, taint it node.kubernetes.io/out-of-service."},
	{upstream: "staging/src/k8s.io/mount-utils/mount_linux.go", pattern: pattern(forVolume + `(?:` + rpcError + `)?mount failed: exit status <status>\b`), partial: true,
		phrase: "the mount of volume $1 fails with exit status $2", remedy: "Check the volume's server, credentials and mount options."},
	{upstream: "pkg/volume/csi/csi_attacher.go", pattern: pattern(forVolume + `timed out waiting for external-attacher of <name> CSI driver`),
		phrase: "the CSI driver $2 does not attach volume $1 in time", remedy: "Check that driver's controller, and the log of its attacher."},
	{upstream: operations, pattern: pattern(forVolume + tooSlow), general: true, partial: true, phrase: "the storage driver does not get volume $1 ready in time"},
	{upstream: operations, pattern: pattern(forVolume + `rpc error: code = <code> `), general: true, partial: true, phrase: "the storage driver answers $2 for volume $1"},
	{upstream: operations, pattern: pattern(forVolume), general: true, partial: true, phrase: "the storage driver reports an error for volume $1"},
}}

const provisioning = "sig-storage-lib-external-provisioner controller/controller.go, external-resizer pkg/controller/controller.go"

// Claim is the message of an Event about a claim that gets no volume, or does not grow.
var Claim = &Source{Name: "Claim", component: "the storage driver", wrapper: layers(
	`[Ff]ailed to provision volume with StorageClass `+quoted+`: `, `resize volume `+quoted+` by resizer `+quoted+` failed: `,
), forms: []form{
	{upstream: "pkg/controller/volume/persistentvolume/pv_controller.go", pattern: pattern(`^storageclass\.storage\.k8s\.io "`),
		phrase: "it does not exist"},
	{upstream: "pkg/controller/volume/expand/expand_controller.go", pattern: pattern(`waiting for an external controller`), phrase: "it waits for the storage driver"},
	{upstream: provisioning, pattern: pattern(`^` + tooSlow), partial: true, phrase: "the storage driver does not finish in time"},
	{upstream: provisioning, pattern: pattern(`^rpc error: code = <code> `), partial: true, phrase: "the storage driver answers $1"},
}}

const (
	admission     = "staging/src/k8s.io/apiserver/pkg/admission/plugin/"
	meetPolicy    = "Change the template to meet that policy, or change the policy."
	raiseQuota    = "Raise quota $1, or free some of it: kubectl -n $namespace describe resourcequota $1"
	deniedRequest = `" denied the request:\s*`
)

// webhookFails has the webhook's Service and its namespace as its second and third field, if the ending takes them.
func webhookFails(ending string) form {
	return form{upstream: admission + "webhook/validating/dispatcher.go", pattern: pattern(`^failed calling webhook "<name>"` + ending), partial: true, general: ending == "",
		blames: cluster.CulpritWebhook, named: "$1", phrase: "the call to admission webhook $1 fails", remedy: "Repair that webhook, or set its failurePolicy to Ignore until it works."}
}

// Create is the API server's answer to a controller that cannot create a pod, a claim or a Job.
var Create = &Source{Name: "Create", component: "the API server", wrapper: layers(
	`Error creating(?: job)?: `, `Failed to create new replica set `+quoted+`: `, `(?i:create) (?:Pod|Claim) \S+ (?:for Pod \S+ )?in StatefulSet \S+ failed error: `,
	`failed to create PVC \S+: `, `[a-z.]+ (?:`+quoted+` )?is forbidden: `, `Internal error occurred: `,
), forms: []form{
	{upstream: admission + "resourcequota/controller.go", pattern: pattern(`^exceeded quota: <name>, requested: <amounts>, used: [\w./=,-]+ limited: <amounts>`), cause: cluster.CauseQuota,
		blames: cluster.CulpritQuota, named: "$1", phrase: "quota $1 has no room for $2 under its limit of $3", remedy: raiseQuota},
	{upstream: admission + "resourcequota/controller.go", pattern: pattern(`^exceeded quota: <name>`), general: true, cause: cluster.CauseQuota, blames: cluster.CulpritQuota, named: "$1", phrase: "quota $1 has no room", remedy: raiseQuota},
	{upstream: admission + "resourcequota/controller.go", pattern: pattern(`^failed quota: <name>: must specify <resource>`),
		blames: cluster.CulpritQuota, named: "$1", phrase: "under quota $1 every container must specify $2", remedy: "Give every container the requests and limits that quota $1 demands, or add a LimitRange with defaults."},
	{upstream: admission + "resourcequota/controller.go", pattern: pattern(`^insufficient quota to match these scopes`), partial: true,
		phrase: "its scope, such as its priority class, needs a quota in this namespace", remedy: "Add a quota with that scope, or change priorityClassName."},
	{upstream: "plugin/pkg/admission/limitranger/admission.go", pattern: pattern(`^\[?<word> <resource> usage per <word> is <amount>`),
		phrase: "a LimitRange sets the $1 $2 of a $3 at $4", remedy: "Bring its requests and limits within that, or change the LimitRange: kubectl -n $namespace describe limitrange"},
	{upstream: "plugin/pkg/admission/limitranger/admission.go", pattern: pattern(`^\[?<resource> max limit to request ratio per <word> is <amount>`),
		phrase: "a LimitRange allows a $2 a $1 limit of at most $3 times its request", remedy: "Raise the request, or lower the limit."},
	{upstream: "plugin/pkg/admission/serviceaccount/admission.go", pattern: pattern(`^error looking up service account <name>/<name>: serviceaccount ` + quoted + ` not found`),
		blames: cluster.CulpritServiceAccount, named: "$2", phrase: "service account $1/$2 does not exist", remedy: "Create that service account, or correct serviceAccountName."},
	{upstream: "plugin/pkg/admission/priority/admission.go", pattern: pattern(`^no PriorityClass with name <name> was found`),
		phrase: "PriorityClass $1 does not exist", remedy: "Create that PriorityClass, or correct priorityClassName."},
	{upstream: "plugin/pkg/admission/runtimeclass/admission.go", pattern: pattern(`^pod rejected: RuntimeClass "<name>" not found`),
		phrase: "RuntimeClass $1 does not exist", remedy: "Create that RuntimeClass, or correct runtimeClassName."},
	{upstream: "staging/src/k8s.io/pod-security-admission/admission/admission.go", pattern: pattern(`^violates PodSecurity "<word>:<name>"`), partial: true,
		phrase: `it violates PodSecurity "$1:$2"`, remedy: "Change the pod's securityContext to meet that level, or change the namespace's pod-security label."},
	{upstream: "openshift/apiserver-library-go pkg/securitycontextconstraints/sccadmission/admission.go", pattern: pattern(`^unable to validate against any security context constraint`), partial: true,
		phrase: "no security context constraint admits it", remedy: "Change its securityContext, or let its service account use a constraint that allows it."},
	{upstream: admission + "webhook/errors/statuserror.go, gatekeeper pkg/webhook/policy.go", pattern: pattern(`^admission webhook "validation\.gatekeeper\.sh` + deniedRequest + `\[<name>\] `), partial: true,
		phrase: "admission webhook validation.gatekeeper.sh denies it under the constraint $1", remedy: meetPolicy},
	{upstream: admission + "webhook/errors/statuserror.go, kyverno pkg/webhooks/utils/block.go", partial: true,
		pattern: pattern(`^admission webhook "<name>` + deniedRequest + `resource \S+ was blocked due to the following policies\s+<name>:`),
		phrase:  "admission webhook $1 denies it under the policy $2", remedy: meetPolicy},
	{upstream: admission + "webhook/errors/statuserror.go", pattern: pattern(`^admission webhook "<name>" denied the request`), general: true, partial: true, phrase: "admission webhook $1 denies it", remedy: meetPolicy},
	webhookFails(`: (?:failed to call webhook: )?Post "https://<label>\.<label>\.svc[:/]`),
	webhookFails(``),
	{upstream: admission + "policy/validating/dispatcher.go", pattern: pattern(`^ValidatingAdmissionPolicy '<name>' `), partial: true, phrase: "ValidatingAdmissionPolicy $1 denies it", remedy: meetPolicy},
	{upstream: admission + "namespace/lifecycle/admission.go", pattern: pattern(`^unable to create new content in namespace \S+ because it is being terminated`),
		phrase: "its namespace is being deleted", remedy: "Wait for the namespace to go, and create both again if they are wanted."},
	{upstream: "staging/src/k8s.io/apimachinery/pkg/api/errors/errors.go", pattern: pattern(`^\w+(?:\.\w+)? ` + quoted + ` is invalid: \[?<field>[:\[]`), partial: true,
		phrase: "its field $1 is not valid", remedy: "Correct that field in the template."},
	{upstream: "pkg/controller/statefulset/stateful_pod_control.go", pattern: pattern(`^pvc <name> is being deleted`),
		phrase: "claim $1 is being deleted", remedy: "Find what still uses the claim, or holds it with a finalizer: kubectl -n $namespace describe pvc $1"},
}}

const (
	eviction   = "pkg/kubelet/eviction/helpers.go"
	predicates = "pkg/kubelet/lifecycle/predicate.go"
	makeRoom   = "Lower the request or make room on that node." + unpin
	writeLess  = "Raise that limit, or have the pod write less."
	unpin      = " If the template sets nodeName, remove that so that the scheduler can choose."
)

const refusal = "Pod was rejected"

// IsRefusal reports whether the kubelet says that it did not admit a pod.
func IsRefusal(text string) bool { return strings.HasPrefix(text, refusal) }

// Failure is the kubelet's message on a pod that it has refused, evicted or ended.
var Failure = &Source{Name: "Failure", component: "the kubelet", wrapper: layers(refusal+`: `, `Pod `), forms: []form{
	{upstream: predicates, pattern: pattern(`^Node didn't have enough resource: cpu, requested: <amount>, used: \d+, capacity: <amount>`),
		phrase: "a pod asks for ${1}m cpu, which is more than is free of the node's ${2}m", remedy: makeRoom},
	{upstream: predicates, pattern: pattern(`^Node didn't have enough resource: <resource>, requested: <amount>, used: \d+, capacity: <amount>`), general: true,
		phrase: "a pod asks for $1=$2, which is more than is free of the node's $3", remedy: makeRoom},
	{upstream: predicates, pattern: pattern(`^Predicate NodePorts failed`), phrase: "a host port that it needs is taken", remedy: "Change the port, or move the pod that holds it." + unpin},
	{upstream: predicates, pattern: pattern(`^Predicate <word> failed`), general: true, phrase: "the node fails its check of $1", remedy: "Correct the node's labels and taints, or the pod's selector and tolerations." + unpin},
	{upstream: predicates, pattern: pattern(`^Failed to admit pod as the .*(?:OS|/os)`), phrase: "it is meant for another operating system", remedy: "Select nodes by kubernetes.io/os."},
	{upstream: "pkg/kubelet/sysctl/allowlist.go", pattern: pattern(`^forbidden sysctl: "<path>"`),
		phrase: "the sysctl $1 is not allowed", remedy: "Remove that sysctl from the pod's securityContext, or add it to the kubelet's allowedUnsafeSysctls."},
	{upstream: "pkg/kubelet/lifecycle/handlers.go", pattern: pattern(`^Cannot enforce AppArmor`), partial: true,
		phrase: "the node cannot enforce its AppArmor profile", remedy: "Enable AppArmor on the node, or remove the profile."},
	{upstream: "pkg/kubelet/cm/admission/errors.go", pattern: pattern(`^Allocate failed due to `), partial: true,
		blames: cluster.CulpritNode, phrase: "its devices or reserved CPUs cannot be allocated", remedy: "Check the device plugins and the CPU manager on that node."},
	{upstream: "pkg/kubelet/cm/topologymanager/topology_manager.go", pattern: pattern(`^Resources cannot be allocated with Topology locality`),
		phrase: "its resources do not fit the node's NUMA layout", remedy: "Lower its requests, or relax the kubelet's topologyManagerPolicy."},
	{upstream: eviction, pattern: pattern(`^The node had condition: \[<word>[ \]]`),
		blames: cluster.CulpritNode, phrase: "the node has the condition $1", remedy: "Free disk space, memory or process IDs on that node, as its condition says. The kubelet takes pods again about five minutes later."},
	{upstream: eviction, pattern: pattern(`^The node was low on resource: <resource>\.`),
		blames: cluster.CulpritNode, phrase: "the node was low on $1", remedy: "Raise the pod's request for that resource to what it really uses, or relieve the node."},
	{upstream: eviction, pattern: pattern(`^ephemeral local storage usage exceeds the total limit of containers <amount>`), phrase: "the pod exceeded its ephemeral storage limit of $1", remedy: writeLess},
	{upstream: eviction, pattern: pattern(`^Container <name> exceeded its local ephemeral storage limit "<amount>"`), phrase: "container $1 exceeded its ephemeral storage limit of $2", remedy: writeLess},
	{upstream: eviction, pattern: pattern(`^Usage of EmptyDir volume "<name>" exceeds the limit "<amount>"`), phrase: "the emptyDir volume $1 exceeded its limit of $2", remedy: writeLess},
	{upstream: "pkg/kubelet/active_deadline.go", pattern: pattern(`^was active on the node longer than the specified deadline`),
		phrase: "it ran for longer than its activeDeadlineSeconds", remedy: "Find out what slowed it, or raise the pod's activeDeadlineSeconds."},
	{upstream: "pkg/kubelet/nodeshutdown/nodeshutdown_manager.go", pattern: pattern(`^was (?:terminated in response to imminent node shutdown|rejected as the node is shutting down)`),
		blames: cluster.CulpritNode, phrase: "the node was shutting down", remedy: "Find out why the node shut down, and cordon it if that goes on."},
	{upstream: "pkg/kubelet/preemption/preemption.go", pattern: pattern(`^Preempted in order to admit critical pod`),
		phrase: "a critical pod took its room", remedy: "Leave room on that node for its critical pods."},
}}

// Resize is the message of a pod's resize condition.
var Resize = &Source{Name: "Resize", component: "the kubelet", wrapper: layers(), forms: []form{
	{upstream: "pkg/kubelet/allocation/allocation_manager.go", pattern: pattern(`^Node didn't have enough capacity: <resource>, `), phrase: "it asks for more $1 than the whole node has"},
	{upstream: predicates, pattern: pattern(`^Node didn't have enough resource: <resource>, `), phrase: "the node has too little $1 left"},
	{upstream: "pkg/kubelet/kuberuntime/kuberuntime_manager.go", pattern: pattern(`below current usage`),
		phrase: "it uses more memory than the new limit", remedy: "Raise the limit again, or recreate the pod with the smaller size."},
	{upstream: "pkg/kubelet/allocation/allocation_manager.go", pattern: pattern(`^Resize is infeasible for Guaranteed Pods alongside <word> Manager`),
		phrase: "the node's static $1 Manager policy allows no resize", remedy: "Revert the change, and make it in the template."},
}}

const kubeletState = "pkg/kubelet/runtime.go, pkg/kubelet/nodestatus/setters.go"

// NodeReady is the message of a node's Ready condition, while that is not True.
var NodeReady = &Source{Name: "NodeReady", component: "the kubelet", wrapper: layers(), forms: []form{
	{upstream: "pkg/controller/nodelifecycle/node_lifecycle_controller.go", pattern: pattern(`^Kubelet stopped posting`),
		phrase: "its kubelet has stopped posting its status", remedy: "Repair the node: check that the machine is on, and that its kubelet runs and can reach the API server."},
	{upstream: "pkg/controller/nodelifecycle/node_lifecycle_controller.go", pattern: pattern(`^Kubelet never posted`),
		phrase: "its kubelet has never posted its status", remedy: "Repair the node: check that its kubelet runs and can reach the API server."},
	{upstream: kubeletState, pattern: pattern(`container runtime is down|container runtime not ready`),
		phrase: "its container runtime is down", remedy: "Repair the node: restart its container runtime."},
	{upstream: kubeletState, pattern: pattern(`PLEG is not healthy`), general: true,
		phrase: "PLEG is not healthy, so its container runtime does not answer in time", remedy: "Repair the node: check its load, and restart its container runtime."},
	{upstream: kubeletState, pattern: pattern(`runtime network not ready`), general: true,
		phrase: "its network plugin is not ready", remedy: "Repair the node: check the network plugin's pod there."},
	{upstream: "pkg/kubelet/nodeshutdown/nodeshutdown_manager_linux.go", pattern: pattern(`node is shutting down`), phrase: "it is shutting down"},
	{upstream: kubeletState, pattern: pattern(`runtime status check may not have completed|CSINode is not yet initialized`), general: true, phrase: "its kubelet is still starting"},
}}

const plugins = "pkg/scheduler/framework/plugins/"

// devicesForm is about the scheduler's last filter, so the nodes that got that far had room.
func devicesForm(text, phrase, remedy string) form {
	return form{upstream: plugins + "dynamicresources", pattern: pattern(text), alone: true, cause: cluster.CauseUnschedulable, phrase: phrase, remedy: remedy}
}

const noNodes = "no nodes available"

// FoundNoNodes reports whether the scheduler says that the cluster has no node.
func FoundNoNodes(text string) bool { return strings.HasPrefix(text, noNodes) }

// Scheduling is the scheduler's message on a pod that it cannot place. The forms run from its last
// filter to its first, since the nodes that got furthest show the cause.
var Scheduling = &Source{Name: "Scheduling", component: "the scheduler", wrapper: layers(), separator: pattern(`(?:^0/\d+ nodes are available: |[,.] |^)(?:\d+ )?\b`), forms: []form{
	devicesForm(`cannot allocate all claims`, "the nodes that could take it cannot allocate all claims for its devices",
		"Free or add devices of that class, or check their driver: kubectl -n $namespace get resourceclaims"),
	devicesForm(`^(?:could not find ResourceClaim "(?:[a-z0-9-]+/)?|resourceclaim\S* ")<name>"`, "its resource claim $1 does not exist", "Create it in namespace $namespace, or correct resourceClaimName."),
	devicesForm(`^request [a-z0-9/-]+: device class <name> does not exist`, "its resource claim asks for DeviceClass $1, which does not exist", "Install that class's driver, or correct deviceClassName."),
	devicesForm(`^resourceclaim (?:in use|not available on the node)`, "its resource claim is allocated elsewhere", "Stop the pod that has the claim, or give each pod its own from a template."),
	{upstream: plugins + "interpodaffinity", pattern: pattern(`anti-affinity rules`), cause: cluster.CauseAntiAffinity, phrase: "anti-affinity rules out nodes"},
	{upstream: plugins + "interpodaffinity", pattern: pattern(`pod affinity rules`), cause: cluster.CauseAffinity, phrase: "its pod affinity rules out nodes"},
	{upstream: plugins + "podtopologyspread", pattern: pattern(`topology spread constraints`), cause: cluster.CauseTopologySpread, phrase: "its spread constraints rule out nodes"},
	{upstream: plugins + "volumebinding, " + plugins + "volumezone", pattern: pattern(`volume node affinity conflict|PersistentVolume's node affinity|no available volume zone`), cause: cluster.CauseVolumeConflict,
		phrase: "nodes cannot reach its volume"},
	{upstream: plugins + "volumebinding", pattern: pattern(`persistent volumes to bind|non-existent pv`), cause: cluster.CauseVolumeConflict, phrase: "nodes have no volume for its claim"},
	{upstream: plugins + "volumebinding", pattern: pattern(`enough free storage`), cause: cluster.CauseVolumeConflict, phrase: "nodes have too little free storage"},
	{upstream: plugins + "nodevolumelimits", pattern: pattern(`max volume count`), cause: cluster.CauseVolumeConflict, phrase: "nodes are at their max volume count"},
	{upstream: plugins + "volumerestrictions", pattern: pattern(`no available disk|ReadWriteOncePod`), cause: cluster.CauseVolumeConflict, phrase: "another pod has its disk"},
	{upstream: plugins + "noderesources", pattern: pattern(`^Insufficient <resource>\W*$`), cause: cluster.CauseInsufficientResources, phrase: "nodes have too little $1 free"},
	{upstream: plugins + "noderesources", pattern: pattern(`Too many pods`), cause: cluster.CauseInsufficientResources, phrase: "nodes are at their limit of pods"},
	{upstream: plugins + "nodeports", pattern: pattern(`free ports`), cause: cluster.CausePortConflict, phrase: "nodes do not have its host ports free"},
	{upstream: plugins + "volumebinding", pattern: pattern(`^persistentvolumeclaim "<name>" not found`), cause: cluster.CauseVolumeUnbound, phrase: "claim $1 does not exist"},
	{upstream: plugins + "volumebinding", pattern: pattern(`unbound immediate PersistentVolumeClaims|^persistentvolumeclaim "|create the persistentvolumeclaim`), general: true, cause: cluster.CauseVolumeUnbound,
		phrase: "one of its claims is not bound"},
	{upstream: plugins + "nodeaffinity", pattern: pattern(`node affinity/selector`), cause: cluster.CauseNoEligibleNode, phrase: "its node affinity or selector rules out nodes"},
	{upstream: plugins + "tainttoleration", pattern: pattern(`^node\(s\) had untolerated taint \{<resource>:`), cause: cluster.CauseNoEligibleNode, phrase: "it does not tolerate the taint $1"},
	{upstream: plugins + "tainttoleration", pattern: pattern(`untolerated taint(?:\(s\)|\W*$)`), cause: cluster.CauseNoEligibleNode, phrase: "nodes have taints that it does not tolerate"},
	{upstream: plugins + "nodeunschedulable", pattern: pattern(`were unschedulable`), cause: cluster.CauseNoEligibleNode, phrase: "nodes are cordoned"},
	{upstream: "pkg/scheduler/scheduler.go", pattern: pattern(noNodes), cause: cluster.CauseNoEligibleNode, phrase: "the cluster has none"},
	{upstream: "pkg/scheduler/framework/runtime/framework.go", pattern: pattern(`^running \w+ plugin "<word>"`), partial: true, phrase: "its plugin $1 fails"},
}}

package message

import (
	"strconv"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

const failedPull = "Failed to pull image "

// eventForm is an Event that is kept. Several share a reason, and differ in how their text starts.
type eventForm struct {
	start  string
	topic  cluster.EventTopic
	source *Source
}

var eventForms = map[string][]eventForm{
	"Unhealthy": {
		{"Readiness ", cluster.EventReadinessProbe, Probe}, {"Liveness ", cluster.EventLivenessProbe, Probe}, {"Startup ", cluster.EventStartupProbe, Probe},
	},
	"Failed": {{failedPull, cluster.EventPull, Pull}},
	// The first takes turns with the Event that has the cause.
	"FailedMount":                 {{start: "Unable to attach or mount volumes"}, {"", cluster.EventMount, Mount}},
	"FailedMapVolume":             {{"", cluster.EventMount, Mount}},
	"FailedAttachVolume":          {{"", cluster.EventAttach, Mount}},
	"FailedCreatePodSandBox":      {{"", cluster.EventSandbox, Sandbox}},
	"NetworkNotReady":             {{"", cluster.EventSandbox, Sandbox}},
	"FailedKillPod":               {{"", cluster.EventStop, Stop}},
	"FailedResourceClaimCreation": {{"", cluster.EventDevices, Devices}},
	"FailedCreate":                {{"", cluster.EventCreate, Create}},
	"ProvisioningFailed":          {{"", cluster.EventProvision, Claim}},
	"VolumeResizeFailed":          {{"", cluster.EventVolumeResize, Claim}},
	// The scheduler's own Event of that reason says no more than the pod's condition.
	"FailedScheduling":                           {{"Failed to schedule pod", cluster.EventNoNodeClaim, Karpenter}},
	cluster.NormalEvents[cluster.EventNominated]: {{"Pod should schedule on", cluster.EventNominated, Karpenter}},
	cluster.NormalEvents[cluster.EventScaleUp]:   {{"", cluster.EventScaleUp, ClusterAutoscaler}},
	cluster.NormalEvents[cluster.EventNoScaleUp]: {{"", cluster.EventNoScaleUp, ClusterAutoscaler}},
	"ExternalExpanding":                          {{"", cluster.EventVolumeResize, Claim}},
}

// OfEvent returns the topic of an Event and the source of its message. The topic is "" for one that is of no use.
func OfEvent(reason, text string) (cluster.EventTopic, *Source) {
	for _, form := range eventForms[reason] {
		if strings.HasPrefix(strings.TrimPrefix(text, combined), form.start) {
			return form.topic, form.source
		}
	}
	return "", nil
}

// PulledImage returns the image that an Event about a failed pull names. It is for comparing, and must not be shown.
func PulledImage(text string) string {
	name, _ := strconv.QuotedPrefix(strings.TrimPrefix(strings.TrimPrefix(text, combined), failedPull))
	return Image(strings.Trim(name, `"`))
}

package convert

import (
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

var messages pool[cluster.Message]

// readMessage matches a text once for all the objects that report it. It returns nil for one that says nothing.
func readMessage(source *message.Source, namespace, text string) *cluster.Message {
	read := messages.get(newIdentity().text(source.Name, namespace, text), func() *cluster.Message { return new(source.Read(namespace, text)) })
	if *read == (cluster.Message{}) {
		return nil
	}
	return read
}

func reason(text string) string { return shared(message.Reason(text)) }

// clusterText bounds a name or a setting, and shares it with the other objects that have the same.
func clusterText(text string) string {
	const longest = 400
	return shared(cluster.Plain(strings.TrimSpace(text), longest))
}

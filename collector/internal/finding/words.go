package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// sentences joins those that are not empty.
func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// endingIn adds a sentence that must not be cut off, and shortens the text before it if need be.
func endingIn(text, ending string) string {
	return sentences(cluster.Plain(text, max(MaxText/2, MaxText-len(ending)-1)), ending)
}

// named is how many things a sentence names before it says "and others".
const named = 3

// list writes "a", "a and b", "a, b and c" or "a, b, c and others". It gives no count, since that may drift.
func list(names []string) string {
	if len(names) > named {
		names = append(names[:named:named], "others")
	}
	return joinedWithAnd(names)
}

func joinedWithAnd(parts []string) string {
	last := len(parts) - 1
	if last < 1 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}

func nodeList(v *derive.View, nodes cluster.NodeSet) string {
	return list(v.Nodes.Names(nodes, named+1))
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return strconv.Itoa(number) + " " + noun
}

func choose(condition bool, ifSo, ifNot string) string {
	if condition {
		return ifSo
	}
	return ifNot
}

func capitalised(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// Quantity writes an amount of a resource as Kubernetes does, such as 300m or 256Mi.
func Quantity(name string, value int64) string {
	if cluster.IsCPU(name) {
		return resource.NewMilliQuantity(value, resource.DecimalSI).String()
	}
	const kibi = 1024
	name = strings.TrimPrefix(strings.TrimPrefix(name, "requests."), "limits.")
	if binary, decimal := resource.NewQuantity(value, resource.BinarySI), resource.NewQuantity(value, resource.DecimalSI); cluster.Unit(name) == "byte" {
		return choose(value%kibi == 0 && len(binary.String()) <= len(decimal.String())+1, binary.String(), decimal.String())
	}
	return strconv.FormatInt(value, 10)
}

// duration gives the largest unit, and the next unless that is zero, as in "1h 40m".
func duration(length cluster.Seconds) string {
	units := [...]struct {
		size cluster.Seconds
		name string
	}{{24 * 60 * 60, "d"}, {60 * 60, "h"}, {60, "m"}, {1, "s"}}
	for i, unit := range units[:len(units)-1] {
		if next := units[i+1]; length >= unit.size {
			rest := length % unit.size / next.size
			return fmt.Sprint(length/unit.size, unit.name, choose(rest > 0, fmt.Sprint(" ", rest, next.name), ""))
		}
	}
	return fmt.Sprint(length, "s")
}

func moment(at cluster.Time) string {
	return time.Unix(int64(at), 0).UTC().Format("2006-01-02 15:04 UTC")
}

// kubectl writes a command to paste. It ends a remedy, so that no full stop is pasted with it.
func kubectl(namespace string, words ...string) string {
	return "kubectl -n " + namespace + " " + strings.Join(words, " ")
}

func endsInCommand(remedy string) bool { return !strings.HasSuffix(remedy, ".") }

func describePod(pod *cluster.Pod) string { return kubectl(pod.Namespace, "describe pod", pod.Name) }

// eventsWith shows the Warning Events of a namespace, or those with one reason if it is known.
func eventsWith(namespace, reason string) string {
	return kubectl(namespace, "get events --field-selector", choose(reason == "", "type=Warning", "reason="+reason))
}

// because ends a sentence, with what a message says if there is one.
func because(statement string, message *cluster.Message) string {
	if message == nil {
		return statement + "."
	}
	return statement + ": " + message.Phrase + "."
}

// advice prefers a message's own remedy to the general one. Where the message says more than a label may, it adds the command that shows it.
func advice(message *cluster.Message, general, show string) string {
	if message == nil {
		return general
	}
	return sentences(cmp.Or(message.Remedy, general), choose(message.Partial, "Read the message: "+show, ""))
}

// Quote is the only way in which a message's own text gets out.
func (w Writer) Quote(message *cluster.Message) string {
	if !w.detailed || w.unquoting || message == nil {
		return ""
	}
	return message.Quote
}

func (w Writer) quoted(message *cluster.Message) string {
	quote := w.Quote(message)
	if quote == "" {
		return ""
	}
	return capitalised(message.Component) + " says: " + strings.TrimRight(quote, ". ") + "."
}

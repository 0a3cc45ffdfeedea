package metrics

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// WriteText writes all metrics in Prometheus's text format. It streams, where a registry
// would first build and sort an object for each sample; tests hold the two to the same result.
func (s *Scrape) WriteText(destination io.Writer) error {
	p, writer := s.publisher, textWriter{destination: destination, buffer: make([]byte, 0, 2*textChunk)}
	s.emit(&writer)
	writer.flush()
	rest := bytes.NewBuffer(writer.buffer)
	families, err := p.runtime.Gather()
	if err != nil {
		p.settings.Logger.Warn("Cannot read some of the process's own metrics", "err", err)
	}
	for _, family := range families {
		if p.filter.admits(family.GetName()) {
			if _, err := expfmt.MetricFamilyToText(rest, family); err != nil {
				return err
			}
		}
	}
	writer.buffer = rest.Bytes()
	writer.flush()
	return writer.err
}

const textChunk = 64 << 10

type textWriter struct {
	destination io.Writer
	buffer      []byte
	// subjects is the slab that holds the subjects' texts.
	subjects []byte
	current  *gauge
	// tails holds the first few sets of the current gauge's own labels. Most gauges have no others.
	tails []tail
	err   error
}

type tail struct {
	values []string
	text   []byte
}

func (w *textWriter) receive(sample *samples, value float64) {
	gauge, labels := sample.gauge, w.subjectText(sample)
	line := w.buffer
	if gauge != w.current {
		w.current, w.tails = gauge, w.tails[:0]
		line = fmt.Appendf(line, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", gauge.name, gauge.help, gauge.metricType())
	}
	line = append(append(line, gauge.name...), '{')
	line = w.appendTail(append(line, labels...), sample.labelValues)
	line = line[:len(line)-1]
	if line[len(line)-1] == '"' {
		line = append(line, '}')
	}
	w.buffer = append(appendValue(append(line, ' '), value), '\n')
	if len(w.buffer) >= textChunk {
		w.flush()
	}
}

func (w *textWriter) appendTail(line []byte, values []string) []byte {
	for i := range w.tails {
		if slices.Equal(w.tails[i].values, values) {
			return append(line, w.tails[i].text...)
		}
	}
	const mostTails = 8
	start := len(line)
	if line = appendLabels(line, w.current.labels, values); len(w.tails) < mostTails {
		w.tails = append(w.tails, tail{slices.Clone(values), slices.Clone(line[start:])})
	}
	return line
}

func (w *textWriter) subjectText(sample *samples) []byte {
	if subject := sample.subject; subject.text == nil {
		const roomForOne = 512
		if cap(w.subjects)-len(w.subjects) < roomForOne {
			w.subjects = make([]byte, 0, textChunk)
		}
		start := len(w.subjects)
		w.subjects = appendLabels(w.subjects, sample.subjectLabels, subject.values[:])
		subject.text = w.subjects[start:]
	}
	return sample.subject.text
}

func (w *textWriter) flush() {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.destination.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

// appendLabels puts a comma after each label.
func appendLabels(line []byte, names, values []string) []byte {
	for i, name := range names {
		if values[i] != "" {
			line = append(append(append(append(line, name...), `="`...), escapeLabelValue(values[i])...), `",`...)
		}
	}
	return line
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func escapeLabelValue(value string) string {
	for i := range len(value) {
		if c := value[i]; c == '\\' || c == '"' || c < ' ' || c >= utf8.RuneSelf || i == maxLabelBytes {
			return labelEscaper.Replace(cluster.LabelValue(value, maxLabelBytes))
		}
	}
	return value
}

func appendValue(line []byte, value float64) []byte {
	const exactIntegers = 1 << 53
	if value == math.Trunc(value) && math.Abs(value) < exactIntegers {
		return strconv.AppendInt(line, int64(value), 10)
	}
	return strconv.AppendFloat(line, value, 'g', -1, 64)
}

// Describe sends the descriptor of each gauge that is published.
func (p *Publisher) Describe(descriptors chan<- *prometheus.Desc) {
	for _, gauge := range p.gauges {
		descriptors <- gauge.descriptor()
	}
}

// Collect sends every sample but those of the Go, process and build metrics.
func (s *Scrape) Collect(metrics chan<- prometheus.Metric) { s.emit(&metricSender{metrics: metrics}) }

func (g *gauge) descriptor() *prometheus.Desc {
	return prometheus.NewDesc(g.name, g.help, g.allLabels(), nil)
}

type metricSender struct {
	metrics    chan<- prometheus.Metric
	current    *gauge
	descriptor *prometheus.Desc
}

func (s *metricSender) receive(sample *samples, value float64) {
	if sample.gauge != s.current {
		s.current, s.descriptor = sample.gauge, sample.gauge.descriptor()
	}
	valueType := prometheus.GaugeValue
	if sample.gauge.counter {
		valueType = prometheus.CounterValue
	}
	values := slices.Concat(sample.subject.values[:len(sample.subjectLabels)], sample.labelValues)
	for i := range values {
		values[i] = cluster.LabelValue(values[i], maxLabelBytes)
	}
	s.metrics <- prometheus.MustNewConstMetric(s.descriptor, valueType, value, values...)
}

// Package demo embeds a sample cluster that shows every kind of finding.
package demo

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the directive below
	"io"
	"regexp"
	"time"
)

// Cluster is a gzipped dump. `make generate` writes it from test/fixture/demo.go.
//
//go:embed cluster.json.gz
var Cluster []byte

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// Later returns the dump with every moment in it moved on.
func Later(by time.Duration) ([]byte, error) {
	packed, err := gzip.NewReader(bytes.NewReader(Cluster))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(packed)
	return timestamp.ReplaceAllFunc(text, func(written []byte) []byte {
		const layout = "2006-01-02T15:04:05"
		moment, _ := time.Parse(layout, string(written)) // they are all our own
		return moment.Add(by).AppendFormat(nil, layout)
	}), err
}

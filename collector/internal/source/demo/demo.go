// Package demo embeds a sample cluster that shows every kind of finding.
package demo

import _ "embed" // for the directive below

// Cluster is a gzipped dump. `make generate` writes it from test/fixture/demo.go.
//
//go:embed cluster.json.gz
var Cluster []byte

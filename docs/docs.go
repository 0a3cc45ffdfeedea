// Package docs embeds the part of the manual that the exporter serves. It serves this project only.
package docs

import _ "embed" // for the directive below

// Runbook is in Markdown, with a heading for each alert.
//
//go:embed runbook.md
var Runbook []byte

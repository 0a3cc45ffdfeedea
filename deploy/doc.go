// Package deploy holds the Helm chart, plain manifests and examples. It has no Go API.
package deploy

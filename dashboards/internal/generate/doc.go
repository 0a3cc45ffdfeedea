// Package generate builds the Grafana dashboards. `make generate` writes them to dashboards/.
package generate

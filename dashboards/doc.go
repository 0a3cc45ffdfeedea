// Package dashboards holds the Grafana dashboards as JSON, and their tests. It has no Go API.
package dashboards

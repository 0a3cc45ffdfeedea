package cluster

import (
	"slices"
	"strconv"
)

// Ports is what the containers and sidecars of a pod declare, and where their probes aim. Nil stands for none of either.
type Ports struct{ Containers []ContainerPorts }

// ContainerPorts is one container's part of Ports.
type ContainerPorts struct {
	Name     string
	Declared []NamedPort
	Probes   []Probe
}

// NamedPort is a port that a container declares, or one that a Service or a probe aims at. An aim has a name or a number.
type NamedPort struct {
	Port
	Name string
}

// Answers reports whether a declared port is the one aimed at, whatever its protocol.
func (p NamedPort) Answers(aim NamedPort) bool {
	if aim.Name != "" {
		return p.Name == aim.Name
	}
	return p.Number == aim.Number
}

// Text returns the name, the number, or both as in "http (8080)".
func (p NamedPort) Text() string {
	switch number := strconv.Itoa(int(p.Number)); {
	case p.Name == "":
		return number
	case p.Number != 0:
		return p.Name + " (" + number + ")"
	}
	return p.Name
}

// Probe is one of a container's probes.
type Probe struct {
	Topic EventTopic
	// Aim is empty for a command, and for a probe of another host or through a mesh's proxy.
	Aim NamedPort
	// Patience is the shortest run in which it can fail often enough to count.
	Patience Seconds
}

// All returns nil for nil.
func (p *Ports) All() []ContainerPorts {
	if p == nil {
		return nil
	}
	return p.Containers
}

// Of returns a container's part, which may be empty.
func (p *Ports) Of(container string) ContainerPorts {
	for _, part := range p.All() {
		if part.Name == container {
			return part
		}
	}
	return ContainerPorts{}
}

// Declares reports whether any container has the port, with its protocol.
func (p *Ports) Declares(aim NamedPort) bool {
	return slices.ContainsFunc(p.All(), func(part ContainerPorts) bool { return part.Declares(aim) })
}

// DeclaredByAll reports whether every container declares a port, which suggests that the list is complete.
func (p *Ports) DeclaredByAll() bool {
	return p != nil && !slices.ContainsFunc(p.Containers, func(part ContainerPorts) bool { return len(part.Declared) == 0 })
}

// Declares reports whether the container has the port, with its protocol.
func (c ContainerPorts) Declares(aim NamedPort) bool {
	return slices.ContainsFunc(c.Declared, func(port NamedPort) bool { return port.Answers(aim) && port.Protocol == aim.Protocol })
}

// Probe returns the container's probe of one sort, and whether it has one.
func (c ContainerPorts) Probe(topic EventTopic) (Probe, bool) {
	for _, probe := range c.Probes {
		if probe.Topic == topic {
			return probe, true
		}
	}
	return Probe{}, false
}

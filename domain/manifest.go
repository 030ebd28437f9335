package domain

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
)

const manifestFormat = 1

// Manifest describes a service's commands and their routes. A service serves
// its own at /wow/manifest. With that of a peer that is not written in Go,
// [CommandIn] stands in for a package of contracts.
type Manifest struct{ document manifestDocument }

type manifestDocument struct {
	Format   int      `json:"format"`
	Requires []string `json:"requires,omitempty"`
	Service  struct {
		Name string `json:"name"`
	} `json:"service"`
	Contexts []manifestContext `json:"contexts"`
}

type manifestContext struct {
	Name       string              `json:"name"`
	Aggregates []manifestAggregate `json:"aggregates"`
}

type manifestAggregate struct {
	Name     string            `json:"name"`
	Commands []manifestCommand `json:"commands"`
}

type manifestCommand struct {
	Name       string   `json:"name"`
	Creation   Creation `json:"creation"`
	IDProperty string   `json:"idProperty,omitzero"`
	Internal   bool     `json:"internal,omitzero"`
	Mounted    bool     `json:"mounted,omitzero"`
	Routes     []Route  `json:"routes"`
}

// NewManifest describes a service that runs the given aggregates.
func NewManifest(service string, aggregates []Definition) *Manifest {
	contexts := map[string][]manifestAggregate{}
	for _, aggregate := range aggregates {
		entry := manifestAggregate{Name: aggregate.Kind().Name}
		for _, c := range aggregate.Contracts() {
			entry.Commands = append(entry.Commands, manifestCommand{
				Name: c.Name, Creation: c.Creation, IDProperty: c.IDProperty, Internal: c.Internal, Routes: c.Routes,
			})
		}
		contexts[aggregate.Kind().Context] = append(contexts[aggregate.Kind().Context], entry)
	}
	m := &Manifest{manifestDocument{Format: manifestFormat}}
	m.document.Service.Name = service
	for _, name := range slices.Sorted(maps.Keys(contexts)) {
		m.document.Contexts = append(m.document.Contexts, manifestContext{name, contexts[name]})
	}
	return m
}

// ParseManifest reads a manifest from its JSON.
func ParseManifest(data []byte) (*Manifest, error) {
	m := new(Manifest)
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &m.document); err != nil {
		return nil, fmt.Errorf("the manifest is unreadable: %w", err)
	}
	if format := m.document.Format; format != manifestFormat {
		return nil, fmt.Errorf("the manifest has format %d, and this build reads %d", format, manifestFormat)
	}
	if requires := m.document.Requires; len(requires) > 0 {
		return nil, fmt.Errorf("the manifest requires %q, which this build lacks", requires)
	}
	return m, nil
}

// MarshalJSON implements [json.Marshaler].
func (m *Manifest) MarshalJSON() ([]byte, error) { return json.Marshal(&m.document) }

// CommandIn returns a command that the manifest lists, with a body of type C.
func CommandIn[C any](m *Manifest, kind Kind, name string) (Command[C], error) {
	for _, context := range m.document.Contexts {
		for _, aggregate := range context.Aggregates {
			for _, c := range aggregate.Commands {
				known := c.Creation == CreationNone || c.Creation == CreationRequired || c.Creation == CreationAllowed
				if known && !c.Mounted && c.Name == name && kind == (Kind{context.Name, aggregate.Name}) {
					return commandOf[C](&Contract{kind, name, c.Creation, c.Internal, c.IDProperty, c.Routes}), nil
				}
			}
		}
	}
	return Command[C]{}, fmt.Errorf("the manifest of %q lists no command %s.%s", m.document.Service.Name, kind, name)
}

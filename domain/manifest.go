package domain

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"

	"github.com/troupe/troupe/internal/base/strictjson"
)

const manifestFormat = 1

// Manifest describes a service's commands and their routes. A service serves its own at /wow/manifest. A peer that
// is not written in Go has no package of contracts to import, so [CommandIn] takes its commands from its manifest.
type Manifest struct{ document manifestDocument }

// In the manifest's types, a field of type any is only descriptive. Routing does not need it, so a peer may give it
// any shape.
type manifestDocument struct {
	Format   int      `json:"format"`
	Requires []string `json:"requires,omitempty"`
	Service  struct {
		Name string `json:"name"`
	} `json:"service"`
	Contexts []manifestContext `json:"contexts"`
	Errors   any               `json:"errors,omitzero"`
	Schemas  any               `json:"$defs,omitzero"`
}

type manifestContext struct {
	Name          string              `json:"name"`
	Aggregates    []manifestAggregate `json:"aggregates"`
	Subscriptions []any               `json:"subscriptions"`
	Published     []any               `json:"published"`
	Errors        []any               `json:"errors"`
}

type manifestAggregate struct {
	Name     string            `json:"name"`
	State    any               `json:"state,omitzero"`
	Snapshot any               `json:"snapshot,omitzero"`
	Commands []manifestCommand `json:"commands"`
	Events   []any             `json:"events"`
	Queries  []any             `json:"queries"`

	Restricted any `json:"restricted,omitzero"`
	Shared     any `json:"shared,omitzero"`
}

type manifestCommand struct {
	Name       string   `json:"name"`
	Aliases    []any    `json:"aliases"`
	Schema     any      `json:"schema,omitzero"`
	Reply      any      `json:"reply,omitzero"`
	Creation   Creation `json:"creation"`
	IDProperty string   `json:"idProperty,omitzero"`
	Internal   bool     `json:"internal,omitzero"`
	Restricted any      `json:"restricted,omitzero"`
	Mounted    bool     `json:"mounted,omitzero"`
	Routes     []Route  `json:"routes"`
	Errors     any      `json:"errors,omitzero"`
}

// ParseManifest reads a manifest from its JSON.
func ParseManifest(data []byte) (*Manifest, error) {
	m := new(Manifest)
	if err := strictjson.UnmarshalMessage(bytes.TrimPrefix(data, []byte("\uFEFF")), &m.document); err != nil {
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

// MarshalJSON writes the manifest as a service serves it.
func (m *Manifest) MarshalJSON() ([]byte, error) { return strictjson.MarshalNilAsEmpty(&m.document) }

// CommandIn returns a command that the manifest lists, with a body of type C.
func CommandIn[C any](m *Manifest, kind Kind, name string) (Command[C], error) {
	c, ok := m.find(kind, name)
	if !ok {
		return Command[C]{}, fmt.Errorf("the manifest of %q lists no command %s.%s", m.document.Service.Name, kind, name)
	}
	for _, route := range c.Routes {
		// A path without a leading slash would become part of the base URL's host or port.
		if route.Method == "" || !strings.HasPrefix(route.Path, "/") {
			return Command[C]{}, fmt.Errorf("the route %q of %s.%s needs a method and a path from the root", route.Path, kind, name)
		}
	}
	if err := checkBody(reflect.TypeFor[C]()); err != nil {
		return Command[C]{}, fmt.Errorf("command %s.%s: %w", kind, name, err)
	}
	return commandOf[C](&Contract{
		Kind: kind, Name: name, Creation: c.Creation, Internal: c.Internal, IDProperty: c.IDProperty, Routes: c.Routes,
	}), nil
}

func (m *Manifest) find(kind Kind, name string) (manifestCommand, bool) {
	for _, context := range m.document.Contexts {
		for _, aggregate := range context.Aggregates {
			for _, c := range aggregate.Commands {
				known := c.Creation == CreationNone || c.Creation == CreationRequired || c.Creation == CreationAllowed
				if known && !c.Mounted && c.Name == name && kind == (Kind{context.Name, aggregate.Name}) {
					return c, true
				}
			}
		}
	}
	return manifestCommand{}, false
}

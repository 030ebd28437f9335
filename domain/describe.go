package domain

import (
	"maps"
	"slices"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/schema"
)

type manifestError struct {
	Code       string `json:"code"`
	Status     int    `json:"status"`
	Retry      Retry  `json:"retry"`
	RetryAfter int    `json:"retryAfter,omitzero"`
}

func (c Code) listed() manifestError {
	return manifestError{c.name, c.status, c.retry, int(c.Withf("").RetryAfter.Seconds())}
}

type manifestSubscription struct {
	Name      string          `json:"name"`
	Kind      string          `json:"kind"`
	Events    []string        `json:"events"`
	Calls     []string        `json:"calls,omitempty"`
	Revision  int             `json:"revision,omitzero"`
	Schema    string          `json:"schema,omitzero"`
	Published bool            `json:"published,omitzero"`
	Indexes   []manifestIndex `json:"indexes,omitempty"`

	Restricted bool `json:"restricted,omitzero"`
	Shared     bool `json:"shared,omitzero"`
	PerOwner   bool `json:"perOwner,omitzero"`
}

type manifestIndex struct {
	Name string `json:"name"`
	// Fields has the name and the kind of each.
	Fields []map[string]string `json:"fields"`
	Sparse bool                `json:"sparse,omitzero"`
}

// describer writes a service's own manifest.
type describer struct {
	schemas  *schema.Set
	contexts map[string]*manifestContext
}

// NewManifest describes a service that runs the given aggregates and subscriptions.
func NewManifest(service string, aggregates []Definition, subscriptions ...model.Subscription) *Manifest {
	d := describer{schema.NewSet("#/$defs/"), map[string]*manifestContext{}}
	for _, aggregate := range aggregates {
		d.addAggregate(aggregate)
	}
	for _, subscription := range subscriptions {
		d.addSubscription(subscription)
	}
	var codes []manifestError
	for _, code := range ServedCodes() {
		codes = append(codes, code.listed())
	}
	m := &Manifest{manifestDocument{Format: manifestFormat, Errors: codes, Schemas: d.schemas.Schemas}}
	m.document.Service.Name = service
	for _, name := range slices.Sorted(maps.Keys(d.contexts)) {
		m.document.Contexts = append(m.document.Contexts, *d.contexts[name])
	}
	return m
}

func (d describer) context(name string) *manifestContext {
	if d.contexts[name] == nil {
		d.contexts[name] = &manifestContext{Name: name}
	}
	return d.contexts[name]
}

// reference returns the reference to a schema, and first adds the schema under name if it has none.
func (d describer) reference(name string, s *schema.Schema) string {
	if s.Ref != "" {
		return s.Ref
	}
	return d.schemas.Add(name, s)
}

func (d describer) addAggregate(aggregate Definition) {
	declared, _ := aggregate.Model() // a node reports the faults
	kind := aggregate.Kind()
	context, prefix := d.context(kind.Context), kind.String()+"."
	entry := manifestAggregate{
		Name:     kind.Name,
		State:    map[string]string{"schema": d.reference(prefix+"state", d.schemas.Output(kind.Context, declared.State.Type))},
		Snapshot: map[string]bool{"enabled": false}, // which makes committed the default wait
	}
	entry.Restricted, entry.Shared = flag(declared.Readers != nil), flag(declared.Shared)
	for _, c := range aggregate.Contracts() {
		var rejections []string
		for _, code := range c.Rejections {
			rejections = append(rejections, code.name)
			if listed := any(code.listed()); !slices.Contains(context.Errors, listed) {
				context.Errors = append(context.Errors, listed)
			}
		}
		command := manifestCommand{
			Name: c.Name, Schema: d.reference(prefix+"command."+c.Name, d.schemas.Input(kind.Context, declared.Deciders[c.Name].Type)),
			Creation: c.Creation, IDProperty: c.IDProperty, Internal: c.Internal, Routes: c.Routes,
		}
		command.Restricted = flag(len(c.Access) > 0)
		if rejections != nil {
			command.Errors = rejections
		}
		if c.Reply != nil {
			command.Reply = d.reference(prefix+"reply."+c.Name, d.schemas.Output(kind.Context, c.Reply))
		}
		entry.Commands = append(entry.Commands, command)
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Appliers)) {
		if event := declared.Appliers[name]; name == event.Stored { // skip former names
			body := d.reference(prefix+"event."+event.Name, d.schemas.Output(kind.Context, event.Type))
			entry.Events = append(entry.Events, map[string]string{"name": event.Name, "schema": body})
		}
	}
	context.Aggregates = append(context.Aggregates, entry)
}

// flag is a member that only describes, and is left out unless it is set.
func flag(set bool) any {
	if set {
		return true
	}
	return nil
}

func (d describer) addSubscription(s model.Subscription) {
	entry := manifestSubscription{Name: s.Name, Kind: "saga", Events: s.Events, Calls: s.Calls, Revision: s.Revision, Published: s.Published}
	entry.Restricted, entry.Shared, entry.PerOwner = s.Restricted, s.Shared, s.PerOwner
	if s.Revision > 0 {
		entry.Kind = "projection"
	}
	if s.Row != nil {
		entry.Schema = d.reference(s.Context+".views."+s.Name, d.schemas.Output(s.Context, s.Row))
	}
	for _, x := range s.Indexes {
		index := manifestIndex{Name: x.Name, Sparse: len(x.Only) > 0}
		for _, field := range x.Fields {
			index.Fields = append(index.Fields, map[string]string{"name": field.Name, "kind": string(field.Kind)})
		}
		entry.Indexes = append(entry.Indexes, index)
	}
	context := d.context(s.Context)
	context.Subscriptions = append(context.Subscriptions, entry)
}

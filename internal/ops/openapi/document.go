// Package openapi describes a service's public port in OpenAPI 3.1.
package openapi

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/schema"
)

// These are the parts of OpenAPI that troupe uses.
type (
	document struct {
		OpenAPI    string                           `json:"openapi"`
		Info       info                             `json:"info"`
		Paths      map[string]map[string]*operation `json:"paths"`
		Components components                       `json:"components"`
	}
	info struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	}
	components struct {
		Schemas    map[string]*schema.Schema `json:"schemas"`
		Parameters map[string]parameter      `json:"parameters"`
		Responses  map[string]response       `json:"responses"`
	}
	operation struct {
		ID          string              `json:"operationId"`
		Tags        []string            `json:"tags"`
		Summary     string              `json:"summary"`
		Description string              `json:"description,omitzero"`
		Parameters  []parameter         `json:"parameters"`
		Body        *requestBody        `json:"requestBody,omitzero"`
		Responses   map[string]response `json:"responses"`
	}
	// A parameter also describes a response's header, and then has no Name or In.
	parameter struct {
		Ref         string         `json:"$ref,omitzero"`
		Name        string         `json:"name,omitzero"`
		In          string         `json:"in,omitzero"`
		Required    bool           `json:"required,omitzero"`
		Description string         `json:"description,omitzero"`
		Schema      *schema.Schema `json:"schema,omitzero"`
	}
	requestBody struct {
		Required bool    `json:"required"`
		Content  content `json:"content"`
	}
	response struct {
		Ref         string               `json:"$ref,omitzero"`
		Description string               `json:"description,omitzero"`
		Headers     map[string]parameter `json:"headers,omitzero"`
		Content     content              `json:"content,omitzero"`
	}
	// content is keyed by media type.
	content map[string]media
	media   struct {
		Schema *schema.Schema `json:"schema"`
	}
)

// builder adds routes to a document.
type builder struct {
	document
	schemas *schema.Set
}

// Document returns the OpenAPI JSON of a service, whose declarations must be valid. Its version is a digest of the
// rest of the document, so it changes exactly when the API does.
func Document(service string, aggregates []domain.Definition, subscriptions []model.Subscription) ([]byte, error) {
	b := &builder{schemas: schema.NewSet("#/components/schemas/")}
	b.document = document{
		OpenAPI: "3.1.0", Info: info{Title: service}, Paths: map[string]map[string]*operation{},
		Components: components{Schemas: b.schemas.Schemas, Parameters: sharedParameters(), Responses: b.sharedResponses()},
	}
	for _, aggregate := range aggregates {
		declared, _ := aggregate.Model() // it has no faults
		for _, contract := range aggregate.Contracts() {
			if !contract.Internal {
				b.addCommand(contract, declared.Deciders[contract.Name].Type)
			}
		}
		b.addState(aggregate.Kind(), declared)
	}
	for _, subscription := range subscriptions {
		if subscription.Published {
			b.addView(subscription)
		}
	}
	b.addFeed(aggregates)
	unversioned, err := b.marshal()
	if err != nil {
		return nil, err
	}
	b.Info.Version = fmt.Sprintf("%016x", xxh3.Hash(unversioned))
	return b.marshal()
}

func (b *builder) marshal() ([]byte, error) {
	return json.Marshal(&b.document, json.Deterministic(true), jsontext.WithIndent("  "))
}

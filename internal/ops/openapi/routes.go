package openapi

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/schema"
	"github.com/troupe/troupe/remote/wire"
)

var creations = map[domain.Creation]string{
	domain.CreationNone:     "The aggregate must exist.",
	domain.CreationRequired: "It creates the aggregate, which must not exist yet.",
	domain.CreationAllowed:  "It creates the aggregate if that does not exist yet.",
}

// add adds an operation, with the parameters and responses that all operations share.
func (b *builder) add(method, path string, o operation) {
	o.Parameters = append(o.Parameters, shared(wire.HeaderScope)...)
	o.Responses["default"] = sharedResponse(anyProblem)
	b.Paths[path] = map[string]*operation{strings.ToLower(method): &o}
}

func (b *builder) addCommand(c *domain.Contract, bodyType reflect.Type) {
	success := b.success(c)
	for i, route := range c.Routes {
		body := b.schemas.Input(c.Kind.Context, bodyType)
		o := operation{
			ID: c.String(), Tags: []string{c.Kind.String()}, Summary: "Send " + c.Name, Description: creations[c.Creation],
			Parameters: shared(wire.HeaderRequestID, wire.HeaderIdempotencyKey, ifMatch, wire.HeaderWait, wire.HeaderWaitTimeout),
			Responses:  b.outcomes(c, success),
		}
		switch {
		case strings.Contains(route.Path, "{id}"):
			o.Parameters = append(shared(id), o.Parameters...)
		case c.IDProperty != "":
			o.Description += fmt.Sprintf(" Its id is the property `%s` of the body.", c.IDProperty)
			body = new(*b.schemas.Resolve(body))
			if !slices.Contains(body.Required, c.IDProperty) {
				body.Required = append([]string{c.IDProperty}, body.Required...)
			}
		default:
			o.Description += " Its id is derived from the request id."
		}
		if i > 0 {
			o.ID += ".without-id"
		}
		o.Body = &requestBody{true, content{wire.TypeJSON: {body}}}
		b.add(route.Method, route.Path, o)
	}
}

// outcomes has a response for each status of the command's declared rejections.
func (b *builder) outcomes(c *domain.Contract, success response) map[string]response {
	responses := map[string]response{"200": success, "202": sharedResponse(accepted)}
	for status, codes := range codesByStatus(c.Rejections) {
		responses[strconv.Itoa(status)] = b.problem("The command's own rejections: " + codes + ".")
	}
	if len(c.Access) > 0 {
		b.forbid(responses, refusedByRule)
	}
	return responses
}

func (b *builder) addState(kind domain.Kind, declared *model.Aggregate) {
	name := kind.String() + ".state"
	record := b.schemas.Add(name, wire.StateSchema(b.schemas, b.schemas.Output(kind.Context, declared.State.Type)))
	tag := map[string]parameter{"ETag": {Description: "For `If-None-Match`, and a command's `If-Match`.", Schema: text()}}
	b.add(http.MethodGet, "/"+kind.Context+"/"+kind.Name+"/{id}/state", operation{
		ID: name, Tags: []string{kind.String()}, Summary: "Read a state",
		Description: "It reflects every command that was acknowledged before. It takes at most one of `version`, `at` and `minVersion`, and a watch takes none.",
		Parameters:  shared(id, "version", "at", "minVersion", ifNoneMatch),
		Responses: b.forState(declared, map[string]response{
			"200": {Description: "The state.", Headers: tag, Content: watchable(&schema.Schema{Ref: record})},
			"304": {Description: "The state is the one that `If-None-Match` names.", Headers: tag},
		}),
	})
}

func (b *builder) addView(view model.Subscription) {
	name, path := view.Context+".views."+view.Name, "/"+view.Context+"/views/"+view.Name
	row := b.schemas.Output(view.Context, view.Row)
	page := b.schemas.Add(name+".page", wire.PageSchema(b.schemas, row))
	b.add(http.MethodGet, path, operation{
		ID: name + ".list", Tags: []string{name}, Summary: "List rows", Parameters: pageParameters(view.Indexes),
		Description: describeRows(view),
		Responses: b.forView(view, map[string]response{"200": {
			Description: "Rows in the byte order of their keys, or in the order of the index or of the keys that were asked for. `next` is missing on the last page.",
			Content:     watchable(&schema.Schema{Ref: page}),
		}}),
	})
	b.add(http.MethodGet, path+"/{key}", operation{
		ID: name + ".get", Tags: []string{name}, Summary: "Read a row", Parameters: shared("key"),
		Description: describeRows(view),
		Responses:   b.forView(view, map[string]response{"200": {Description: "The row.", Content: watchable(row)}}),
	})
}

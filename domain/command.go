package domain

import (
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/troupe/troupe/internal/base/model"
)

// Creation says whether a command may be sent to an aggregate that does not exist yet.
type Creation string

// The values of Creation.
const (
	CreationNone     Creation = "none"     // it must exist, or [ErrNotFound]
	CreationRequired Creation = "required" // it must not, or [ErrExists]
	CreationAllowed  Creation = "allowed"
)

// Contract holds everything that a caller needs to know about a command.
type Contract struct {
	Kind     Kind
	Name     string
	Creation Creation
	// Internal keeps the command off the public port.
	Internal bool
	// IDProperty, if set, is the member of the body that holds the aggregate's id.
	IDProperty string
	// Routes are the ways to send the command over HTTP.
	Routes []Route
	// Rejections are those that the command is declared to return: see [Rejects].
	Rejections []Code
	// Reply is the type of its reply, or nil: see [Replies].
	Reply reflect.Type
	// Access has the rules that a principal must pass to send it: see [Allow].
	Access []Access
}

// Route is an HTTP method and a path, in which "{id}" stands for the aggregate's id.
type Route struct {
	Method string `json:"method"`
	Path   string `json:"path"`
}

// RouteFor returns the first route that has an id in its path, or the first
// that has none.
func (c *Contract) RouteFor(byID bool) (Route, bool) {
	for _, route := range c.Routes {
		if strings.Contains(route.Path, "{id}") == byID {
			return route, true
		}
	}
	return Route{}, false
}

// String returns "context.aggregate.command".
func (c *Contract) String() string { return c.Kind.String() + "." + c.Name }

// Check reports what is wrong with the contract's names and rules.
func (c *Contract) Check() error {
	return errors.Join(c.Kind.check(), CheckName("command", c.Name, "state", "query"), c.checkReply(), checkAccess(c.Access...))
}

// CommandOption refines the contract of a command.
type CommandOption func(*Contract)

// Creates makes a command create its aggregate, which must not exist yet.
func Creates(c *Contract) { c.Creation = CreationRequired }

// MayCreate lets a command create its aggregate if that does not exist yet.
func MayCreate(c *Contract) { c.Creation = CreationAllowed }

// Internal keeps a command off the public port: only sagas, other services and
// the Go code of its own service can send it.
func Internal(c *Contract) { c.Internal = true }

// NamedBy makes a command take its aggregate's id from the given member of its body.
func NamedBy(property string) CommandOption {
	return func(c *Contract) { c.IDProperty = property }
}

// Rejects declares rejections that a command may return, for the manifest, the OpenAPI document and metrics. The
// command may still return others.
func Rejects(codes ...Code) CommandOption {
	return func(c *Contract) { c.Rejections = append(c.Rejections, codes...) }
}

// Command is a declared command with a body of type C.
type Command[C any] struct {
	contract *Contract
	codec    *model.Codec
}

func commandOf[C any](contract *Contract) Command[C] {
	return Command[C]{contract, new(model.CommandCodecFor[C]())}
}

// NewCommand declares a command of the given kind of aggregate. Its name is
// stored with each outcome and appears in routes.
func NewCommand[C any](kind Kind, name string, options ...CommandOption) Command[C] {
	contract := &Contract{Kind: kind, Name: name, Creation: CreationNone}
	for _, option := range options {
		option(contract)
	}
	base := "/" + kind.Context + "/" + kind.Name + "/"
	if contract.IDProperty == "" {
		contract.Routes = append(contract.Routes, Route{http.MethodPost, base + "{id}/" + name})
	}
	if contract.IDProperty != "" || contract.Creation != CreationNone {
		contract.Routes = append(contract.Routes, Route{http.MethodPost, base + name})
	}
	return commandOf[C](contract)
}

// Contract returns the command's contract, which must not be changed.
func (c Command[C]) Contract() *Contract { return c.contract }

// To addresses the command to the aggregate with the given id. An empty id is
// [ErrMalformed], unless the body names the aggregate. [Command.With] derives one.
func (c Command[C]) To(id string, body C) Request {
	return Request{Contract: c.contract, ID: id, body: &body, codec: c.codec, addressed: true}
}

// With makes a request without an explicit id. If the command is [NamedBy] a member of its body, the id comes from
// there. Otherwise the command must be one that can create its aggregate, and the id is derived from the request id.
func (c Command[C]) With(body C) Request {
	return Request{Contract: c.contract, body: &body, codec: c.codec}
}

package openapi

import (
	"maps"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/schema"
	"github.com/troupe/troupe/remote/wire"
)

// success returns a command's response for 200. One with a reply has a result schema of its own.
func (b *builder) success(c *domain.Contract) response {
	if c.Reply == nil {
		return sharedResponse(reached)
	}
	own := b.Components.Responses[reached]
	result := wire.ReplySchema(b.schemas, b.schemas.Output(c.Kind.Context, c.Reply))
	own.Content = maps.Clone(own.Content)
	own.Content[wire.TypeJSON] = media{&schema.Schema{Ref: b.schemas.Add(c.String()+".result", result)}}
	return own
}

package openapi

import (
	"github.com/troupe/troupe/internal/base/schema"
	"github.com/troupe/troupe/remote/wire"
)

// watchable is the content of a read that can also be watched.
func watchable(value *schema.Schema) content {
	events := &schema.Schema{Type: "string", Description: "A watch, as server-sent events: the current value, and then each change. " +
		"The event `value` has the JSON of this read, `absent` says that there is no such state or row, and `problem` that it cannot be read. " +
		"A slow client gets the latest value. The stream ends after some minutes, and the client reconnects."}
	return content{wire.TypeJSON: {value}, wire.TypeEventStream: {events}}
}

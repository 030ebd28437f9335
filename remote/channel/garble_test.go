package channel_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPeerIgnoresExtraMembersAndRunsNoBadLine(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	stream := f.fakeSender(p.address)
	for _, bad := range []string{
		``, `not JSON`, `[1]`, `{"commandId":"no id"}`, `{"id":1,"commandId":"cut off"`, `{"id":1,"body":{"by":+1}}`,
	} {
		stream.write("%s", bad)
	}
	stream.write(`{"id":2,"commandId":7}`)
	assert.Equal(t, line{ID: 2, Status: "refused"}, stream.read())

	stream.write(`{"id":3,"new":{"a":1,"body":2},"commandId":"extra","body":{"by":1},"newer":[]}`)
	arrived := p.expect("extra")
	assert.Equal(t, []byte(`{"by":1}`), arrived.Body)
	arrived.answer(1)
	assert.Equal(t, line{ID: 3, Status: "done"}, stream.read())
}

func TestForwardWithNoUsableReplyFailsAsSentAndLaterOnesWork(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.fakePeer()
		c := f.dial(p.address)
		stream := p.connect(c)
		for _, unusable := range []string{
			`{"id":%d}`,
			`{"id":%d,"status":"new"}`,
			`{"id":%d,"status":"done","version":"one"}`,
			`{"id":%d,"status":"done","version":1.0.1}`,
			`{"id":%d,"status":"done","body":{}}`,
			`{"id":%d,"status":"error"}`,
			`{"id":%d,"status":"error","body":null}`,
			`{"id":%d,"status":"error","body":{"code":"a.b.c","status":0}}`,
			`{"id":%d,"status":"refused"`,
		} {
			f.T.Log(unusable)
			forward := f.send(c, command("a"), time.Second)
			stream.write(unusable, stream.read().ID)
			f.requireSent(forward)
		}
		stateless := f.send(c, read("read"), ample)
		stream.write(`{"id":%d,"status":"done"}`, stream.read().ID)
		f.requireSent(stateless)

		forward := f.send(c, command("b"), ample)
		stream.write(`{"new":{"a":1,"body":2},"version":5,"status":"done","id":%d}`, stream.read().ID)
		f.requireVersion(5, forward)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

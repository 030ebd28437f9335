package attempt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
)

// streamSilence is how long a stream may show no life. A node sends two keep-alives in that time.
const streamSilence = 35 * time.Second

var errSilent = errors.New("the stream shows no life")

// Events makes one attempt at a stream of server-sent events, and yields them until the server ends it. An error is
// the last thing that it yields: the answer's problem, or [domain.ErrPeerUnavailable] if the connection has failed.
func (s *Sender) Events(ctx context.Context, baseURL string, r *Request) iter.Seq2[wire.Event, *domain.Error] {
	return func(yield func(wire.Event, *domain.Error) bool) {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		silence := time.AfterFunc(streamSilence, func() { cancel(errSilent) })
		defer silence.Stop()
		body, refusal := s.openStream(ctx, baseURL, r)
		if refusal != nil {
			yield(wire.Event{}, refusal)
			return
		}
		defer body.Close()
		for event, err := range wire.ReadEvents(timedReader{body, silence}) {
			if err != nil {
				yield(event, domain.ErrPeerUnavailable.Withf("the stream has broken off").WithCause(cmp.Or(context.Cause(ctx), err)))
			} else if !yield(event, nil) {
				return
			}
		}
	}
}

func (s *Sender) openStream(ctx context.Context, baseURL string, r *Request) (io.ReadCloser, *domain.Error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, baseURL+r.Target, nil)
	if err != nil {
		return nil, Unavailable(err)
	}
	request.Header, request.Host = r.Header.Clone(), cmp.Or(r.Header.Get("Host"), request.Host)
	client := s.client
	client.Timeout = 0 // a user's is meant for answers that end
	response, err := client.Do(request)
	if err != nil {
		return nil, Unavailable(err)
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), wire.TypeEventStream) {
		return response.Body, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil, domain.ErrFailed.Withf("the answer is no stream of events")
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // the status says enough
	return nil, wire.ReadProblem(response.StatusCode, response.Header, body).Err
}

// timedReader runs a timer only while it waits for the server, so that a slow consumer does not pass for a silent server.
type timedReader struct {
	io.Reader
	silence *time.Timer
}

func (r timedReader) Read(p []byte) (int, error) {
	r.silence.Reset(streamSilence)
	defer r.silence.Stop()
	return r.Reader.Read(p)
}

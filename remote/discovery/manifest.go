package discovery

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// FetchManifest reads the manifest of the service whose internal port is at
// baseURL, on behalf of the named service. Client may be nil.
func FetchManifest(ctx context.Context, client *http.Client, baseURL, service string) (*domain.Manifest, error) {
	base, err := attempt.BaseURL(baseURL)
	if err != nil {
		return nil, err
	}
	sender := attempt.NewSender(client, nil, message.DefaultWait, 1)
	defer sender.Close()
	call := wire.Call{CommandID: "manifest", Tenant: domain.DefaultTenant}
	answer, failure := sender.Send(ctx, base, &attempt.Request{
		Method: http.MethodGet, Target: wire.PathManifest,
		Header: http.Header{wire.HeaderService: {service}, wire.HeaderCall: {call.Encode()}},
	}, message.DefaultWait)
	if failure == nil && answer.Status != http.StatusOK {
		failure = wire.ReadProblem(answer.Status, answer.Header, answer.Body).Err
	}
	if failure != nil {
		parsed, _ := url.Parse(base) // it was checked
		return nil, fmt.Errorf("fetch the manifest from %s: %w", parsed.Redacted(), failure)
	}
	return domain.ParseManifest(answer.Body)
}

package admin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

const (
	connectTimeout = 5 * time.Second
	maxAnswer      = 256 << 20
)

// Options configure how a [Client] connects. The zero value suits a port on loopback.
type Options struct {
	// Token is sent as a bearer token.
	Token string
	// TLS is for an https URL, and may be nil.
	TLS *tls.Config
}

// Client talks to a node's admin port. It is safe for concurrent use.
//
// An error that the node answered with is a [*domain.Error]. A ref without a
// tenant is in the default tenant.
type Client struct {
	url, token string
	http       http.Client
}

// NewClient returns a client for a URL such as "http://localhost:8081". It connects on first use.
func NewClient(url string, options Options) (*Client, error) {
	base, err := attempt.BaseURL(url)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(options.Token) // a token read from a file ends in a newline
	if !httpguts.ValidHeaderFieldValue(token) {
		return nil, errors.New("the token holds a character that no header can")
	}
	return &Client{url: base, token: token, http: http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, IdleConnTimeout: time.Minute,
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, // the TLS config may offer it
			TLSClientConfig: options.TLS.Clone(), TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: 2 * time.Minute,
		},
	}}, nil
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Service returns the node's declarations.
func (c *Client) Service(ctx context.Context) (Service, error) {
	return get[Service](ctx, c, "/api/service", nil)
}

// Cluster lists the members, and the partitions' owners.
func (c *Client) Cluster(ctx context.Context) (Cluster, error) {
	return get[Cluster](ctx, c, "/api/cluster", nil)
}

// Stats reads all members' counters.
func (c *Client) Stats(ctx context.Context) (Stats, error) {
	return get[Stats](ctx, c, "/api/stats", nil)
}

// Subscriptions returns the lag of each subscription.
func (c *Client) Subscriptions(ctx context.Context) ([]Subscription, error) {
	page, err := get[Page[Subscription]](ctx, c, "/api/subscriptions", nil)
	return page.Items, err
}

// Parked lists parked aggregates, by subscription.
func (c *Client) Parked(ctx context.Context, filter Filter, paging Paging) (Page[domain.Parked], error) {
	return get[Page[domain.Parked]](ctx, c, "/api/parked", append(filter.parameters(), paging.parameters()...))
}

// Resume asks for the held commits of parked aggregates to be handled. It returns once the request is stored.
func (c *Client) Resume(ctx context.Context, selection Selection) (Changes, error) {
	return c.change(ctx, "/api/parked/resume", selection)
}

// Skip drops the commit at which aggregates are parked, and has their other held commits handled.
func (c *Client) Skip(ctx context.Context, selection Selection) (Changes, error) {
	return c.change(ctx, "/api/parked/skip", selection)
}

// change repeats the request until the whole selection is done. With an error, it also returns what was done so far.
func (c *Client) change(ctx context.Context, path string, selection Selection) (all Changes, err error) {
	for {
		some, err := call[Changes](ctx, c, http.MethodPost, path, &selection)
		all.Changed, all.Refused = all.Changed+some.Changed, append(all.Refused, some.Refused...)
		if selection.After = some.Next; err != nil || some.Next == "" {
			return all, err
		}
	}
}

// Timers lists pending timers, the earliest first.
func (c *Client) Timers(ctx context.Context, paging Paging) (Page[Timer], error) {
	return get[Page[Timer]](ctx, c, "/api/timers", paging.parameters())
}

// Skips lists all skips, by tenant, aggregate and version.
func (c *Client) Skips(ctx context.Context, paging Paging) (Page[Skipped], error) {
	return get[Page[Skipped]](ctx, c, "/api/skips", paging.parameters())
}

// Aggregates lists those of a kind, the most recently changed first. An empty tenant stands for all.
// One that changes between two pages moves to the front, and so is on no later page.
func (c *Client) Aggregates(ctx context.Context, kind domain.Kind, tenant string, paging Paging) (none Page[Changed], _ error) {
	name := kind.Context + "/" + kind.Name
	if _, err := ParseKind(name); err != nil {
		return none, err
	}
	return get[Page[Changed]](ctx, c, "/api/aggregates/"+name, append(paging.parameters(), text("tenant", &tenant)))
}

// Aggregate reads an aggregate's state, with what is parked or pending for it.
func (c *Client) Aggregate(ctx context.Context, ref domain.Ref) (Aggregate, error) {
	return getOf[Aggregate](ctx, c, ref, "", nil)
}

// History lists an aggregate's records, rejections too, the oldest first.
func (c *Client) History(ctx context.Context, ref domain.Ref, paging Paging) (Page[Record], error) {
	return getOf[Page[Record]](ctx, c, ref, "/history", paging.parameters())
}

// RecentHistory is like [Client.History], the newest first. If version is not 0, it starts at that commit.
func (c *Client) RecentHistory(ctx context.Context, ref domain.Ref, version int64, paging Paging) (Page[Record], error) {
	return getOf[Page[Record]](ctx, c, ref, "/history", append(paging.parameters(), text("order", new("desc")), number("version", &version)))
}

// Caused finds all that one request caused.
func (c *Client) Caused(ctx context.Context, cause Cause) (Tree, error) {
	if cause.Ref == (domain.Ref{}) {
		return get[Tree](ctx, c, "/api/caused", cause.parameters())
	}
	return getOf[Tree](ctx, c, cause.Ref, "/caused", cause.parameters())
}

// Projections returns the progress of each projection.
func (c *Client) Projections(ctx context.Context) ([]domain.ProjectionStatus, error) {
	page, err := get[Page[domain.ProjectionStatus]](ctx, c, "/api/projections", nil)
	return page.Items, err
}

// Rebuild starts rebuilding the rows of the projection "context/name".
func (c *Client) Rebuild(ctx context.Context, projection string) (domain.ProjectionStatus, error) {
	path, err := projectionPath(projection)
	if err != nil {
		return domain.ProjectionStatus{}, err
	}
	return call[domain.ProjectionStatus](ctx, c, http.MethodPost, path+"/rebuild", nil)
}

// Backup writes an archive of the embedded store, and returns its size. After an error, the output is unusable.
func (c *Client) Backup(ctx context.Context, to io.Writer) (int64, error) {
	response, err := c.send(ctx, http.MethodGet, "/api/backup", nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") != typeArchive {
		return 0, errors.New("the answer is not that of an admin port: it is no archive")
	}
	size, err := io.Copy(to, response.Body)
	if err != nil {
		err = fmt.Errorf("the backup broke off: %w", err)
	}
	return size, err
}

func getOf[T any](ctx context.Context, c *Client, ref domain.Ref, part string, query parameters) (none T, err error) {
	if err := normaliseRef(&ref); err != nil {
		return none, err
	}
	path := strings.Join([]string{"/api/aggregates", ref.Kind.Context, ref.Kind.Name, url.PathEscape(ref.ID)}, "/")
	return get[T](ctx, c, path+part, append(query, text("tenant", &ref.Tenant)))
}

func get[T any](ctx context.Context, c *Client, path string, query parameters) (T, error) {
	return call[T](ctx, c, http.MethodGet, path+query.encode(), nil)
}

func call[T any](ctx context.Context, c *Client, method, target string, selection *Selection) (answer T, err error) {
	var body []byte
	if selection != nil {
		if body, err = json.Marshal(selection); err != nil {
			return answer, err
		}
	}
	return ask[T](ctx, c, method, target, body)
}

func ask[T any](ctx context.Context, c *Client, method, target string, body []byte) (answer T, err error) {
	response, err := c.send(ctx, method, target, body)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxAnswer), &answer); err != nil {
		return answer, cmp.Or(ctx.Err(), fmt.Errorf("the answer is not that of an admin port: %w", err))
	}
	return answer, nil
}

// send returns a response only if it is a success.
func (c *Client) send(ctx context.Context, method, target string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", wire.TypeJSON)
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	problem, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // if this fails, the status alone makes the error
	return nil, wire.ReadProblem(response.StatusCode, response.Header, problem).Err
}

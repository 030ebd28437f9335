package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe/troupe/cmd/troupe/internal/send"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/wire"
)

const (
	maxConcurrency = 1024
	// silence is how long an HTTP/2 connection may be unresponsive before it is replaced.
	silence = 10 * time.Second
)

type sendCommand struct {
	File        string        `arg:"" help:"A file of JSON Lines, or - for standard input."`
	URL         []string      `required:"" env:"TROUPE_URL" placeholder:"URL" help:"The public port of the service. Give several for several nodes."`
	Batch       string        `placeholder:"NAME" help:"The name from which lines without a requestId derive one."`
	Concurrency int           `default:"64" help:"How many commands are under way at once."`
	Timeout     time.Duration `default:"30s" help:"How long a line is repeated while its outcome is open."`
	Token       string        `env:"TROUPE_TOKEN" help:"A bearer token."`
	Header      []string      `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header for each request. May be repeated."`
	trust
}

func (*sendCommand) Help() string {
	return `Each line is one command:

	{"aggregate": "sales/order", "id": "536365", "command": "place-order", "requestId": "place-0", "body": {...}}

An aggregate's lines are decided in order, and other lines concurrently. After a line that fails, its aggregate's later lines are not sent. Sending a file again changes nothing, so fix what failed and send it all again.

Examples:

	troupe send --url http://localhost:8080 orders.jsonl
	zcat may.jsonl.gz | troupe send --url https://a.example,https://b.example --batch may -`
}

func (c *sendCommand) Validate() error {
	switch {
	case c.Concurrency < 1 || c.Concurrency > maxConcurrency:
		return fmt.Errorf("--concurrency is from 1 to %d", maxConcurrency)
	case c.Timeout <= 0:
		return errors.New("--timeout must be more than 0")
	}
	for _, header := range c.Header {
		if !strings.Contains(header, ":") {
			return errors.New("a --header has the form 'NAME: VALUE'")
		}
	}
	return nil
}

func (c *sendCommand) Run(ctx context.Context, t *terminal) error {
	input, size, err := t.open(c.File)
	if err != nil {
		return err
	}
	defer input.Close()
	config, err := c.tls()
	if err != nil {
		return err
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, MaxIdleConnsPerHost: c.Concurrency, ForceAttemptHTTP2: true, HTTP2: wire.Liveness(silence),
	}
	defer transport.CloseIdleConnections()
	service, err := client.New(client.Config{
		URLs: c.URL, Header: c.headers(), HTTPClient: &http.Client{Transport: &reportingTransport{RoundTripper: transport, terminal: t}},
	})
	if err != nil {
		return usageError{err}
	}

	summary, stopped := send.Lines(ctx, input, send.Options{
		Client: service, Batch: c.Batch, Concurrency: c.Concurrency, Patience: c.Timeout,
		Report: func(result *send.Result) {
			t.showResult(result)
			t.Progress("sending", result.Offset, size)
		},
	})
	t.EndProgress()
	t.showSummary(summary, stopped == nil)
	switch undecided := summary.Counts[send.Failed] + summary.Counts[send.Unsent]; {
	case stopped != nil:
		return fmt.Errorf("stopped early, and any further lines were not sent: %w", stopped)
	case undecided > 0:
		return fmt.Errorf("%d of %d lines failed or were not sent; it is safe to send all again", undecided, summary.Lines)
	case summary.Counts[send.Rejected] > 0:
		return errRejected
	case summary.Lines == 0:
		t.Notef("troupe: the input holds no commands")
	}
	return nil
}

func (c *sendCommand) headers() http.Header {
	headers := http.Header{}
	for _, header := range c.Header {
		name, value, _ := strings.Cut(header, ":")
		headers.Add(name, strings.TrimSpace(value))
	}
	if c.Token != "" {
		headers.Set("Authorization", "Bearer "+c.Token)
	}
	return headers
}

func (t *terminal) showResult(r *send.Result) {
	if t.json {
		t.JSON(r)
		return
	}
	if r.Reason == "" {
		return
	}
	parts := []string{fmt.Sprint("line ", r.Line), string(r.Outcome), strings.TrimSpace(r.Aggregate + " " + r.ID), r.Code, r.Reason}
	t.Linef("%s", strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "))
}

func (t *terminal) showSummary(s *send.Summary, complete bool) {
	counts := map[string]any{"lines": s.Lines, "repeats": s.Repeats, "complete": complete}
	rows := [][]any{{"OUTCOME", "COUNT", "LINES"}}
	for _, outcome := range send.Outcomes {
		counts[string(outcome)] = s.Counts[outcome]
		rows = append(rows, []any{outcome, s.Counts[outcome], s.Numbers(outcome)})
	}
	if t.json {
		t.JSON(map[string]any{"summary": counts})
		return
	}
	t.Table(rows)
	t.Linef("Lines: %d. Repeats of what was decided before: %d.", s.Lines, s.Repeats)
}

// reportingTransport prints the first connection error for each host. So a wrong URL or certificate shows at once,
// and not only when the retries time out.
type reportingTransport struct {
	http.RoundTripper
	terminal *terminal
	told     sync.Map
}

// AllowsBatches lets the client put many commands into one request.
func (*reportingTransport) AllowsBatches() bool { return true }

func (t *reportingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil && request.Context().Err() == nil {
		if _, told := t.told.LoadOrStore(request.URL.Host, true); !told {
			t.terminal.Notef("troupe: no answer from %s, trying again: %v", request.URL.Host, err)
		}
	}
	return response, err
}

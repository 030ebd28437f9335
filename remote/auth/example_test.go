package auth_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/store/memory"
)

// Each API key belongs to a tenant, which sees only its own notes.
func ExampleAuthenticate() {
	tenants := map[string]string{"key-1": "acme", "key-2": "globex"}
	authenticate := func(r *http.Request) (auth.Principal, error) {
		tenant, known := tenants[r.Header.Get("Api-Key")]
		if !known {
			return auth.Principal{}, errors.New("unknown key")
		}
		return auth.Principal{Tenant: tenant}, nil
	}

	type Note struct{ Text string }
	note := domain.Kind{Context: "desk", Name: "note"}
	write, written := domain.NewCommand[Note](note, "write", domain.MayCreate), domain.NewEvent[Note](note, "written")
	notes := domain.NewAggregate(note,
		domain.Handle(write, func(_, c Note) (domain.Events, error) { return written.Of(c), nil }),
		domain.Apply(written, func(n *Note, e Note) { *n = e }),
	)

	ctx := context.Background()
	node, err := troupe.Start(ctx, troupe.Config{
		Aggregates: []domain.Definition{notes}, Authenticate: authenticate, Store: memory.New(), Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer node.Stop(ctx) //nolint:errcheck // the store is in memory

	ask := func(key, method, path, body string) {
		request, answer := httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header = http.Header{"Api-Key": {key}, "Content-Type": {"application/json"}}
		node.Handler().ServeHTTP(answer, request)
		fmt.Println(key, method, path, answer.Code)
	}
	ask("key-1", "POST", "/desk/note/plan/write", `{"Text":"grow"}`)
	ask("key-1", "GET", "/desk/note/plan/state", "")
	ask("key-2", "GET", "/desk/note/plan/state", "")
	ask("key-3", "GET", "/desk/note/plan/state", "")
	// Output:
	// key-1 POST /desk/note/plan/write 200
	// key-1 GET /desk/note/plan/state 200
	// key-2 GET /desk/note/plan/state 404
	// key-3 GET /desk/note/plan/state 401
}

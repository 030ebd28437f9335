package feeds_test

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// note is the body of all commands and events. A command gives an event for each word of its text.
type note struct {
	Text  string `json:"text"`
	Email string `json:"email,omitzero" troupe:"personal"`
}

// pad is an aggregate that publishes "written" and "signed", and keeps "drafted" to itself.
type pad struct {
	kind                     domain.Kind
	write                    domain.Command[note]
	written, signed, drafted domain.Event[note]
}

var memos, letters = newPad("memo"), newPad("letter")

func newPad(name string) pad {
	kind := domain.Kind{Context: "desk", Name: name}
	return pad{
		kind, domain.NewCommand[note](kind, "write", domain.MayCreate),
		domain.NewEvent[note](kind, "written"), domain.NewEvent[note](kind, "signed"), domain.NewEvent[note](kind, "drafted"),
	}
}

func ignore[E any](*struct{}, E) {}

func (p pad) decide(_ struct{}, n note) (events domain.Events, _ error) {
	for word := range strings.FieldsSeq(n.Text) {
		event := p.written
		switch {
		case word == "no":
			return nil, domain.ErrRefused
		case strings.HasPrefix(word, "draft"):
			event = p.drafted
		case strings.HasPrefix(word, "sign"):
			event = p.signed
		}
		events = events.And(event.Of(note{word, n.Email}))
	}
	return events, nil
}

func (p pad) aggregate(more ...domain.Rule[struct{}]) *domain.Aggregate[struct{}] {
	rules := append(more, domain.Handle(p.write, p.decide), domain.Apply(p.written, ignore), domain.Apply(p.signed, ignore), domain.Apply(p.drafted, ignore))
	return domain.NewAggregate(p.kind, rules...).Publishes(p.written, p.signed)
}

func (p pad) to(id, text string) domain.Request { return p.write.To(id, note{Text: text}) }

// desk configures a node with these aggregates, or else with memos and letters. Its requests name their principal in headers.
func desk(aggregates ...domain.Definition) func(*troupe.Config) {
	if aggregates == nil {
		aggregates = []domain.Definition{memos.aggregate(), letters.aggregate()}
	}
	return func(c *troupe.Config) {
		c.Service, c.Aggregates = "desk", aggregates
		c.Authenticate = func(r *http.Request) (domain.Principal, error) {
			h := r.Header
			return domain.Principal{Tenant: h.Get("Tenant"), Owner: h.Get("Owner"), Roles: h["Role"], Privileged: h.Get("Privileged") != ""}, nil
		}
	}
}

// start runs one node that does not gossip.
func start(t *testing.T, on store.Store, configure ...func(*troupe.Config)) *rig.Node {
	t.Helper()
	s := rig.New(t).Service("desk", 0, desk())
	if on != nil {
		s.Store = on
	}
	return s.Start(func(c *troupe.Config) {
		rig.Alone(c)
		for _, change := range configure {
			change(c)
		}
	})
}

type source func(context.Context, domain.Feed) iter.Seq2[domain.FeedEvent, error]

// eachWay runs a test for a principal in Go, and through the client.
func eachWay(t *testing.T, n *rig.Node, p domain.Principal, test func(*testing.T, source)) {
	t.Helper()
	t.Run("in Go", func(t *testing.T) {
		test(t, func(ctx context.Context, feed domain.Feed) iter.Seq2[domain.FeedEvent, error] { return n.Feed(troupe.As(ctx, p), feed) })
	})
	t.Run("by the client", func(t *testing.T) {
		header := http.Header{"Tenant": {p.Tenant}, "Owner": {p.Owner}, "Role": p.Roles}
		if p.Privileged {
			header.Set("Privileged", "yes")
		}
		c, err := client.New(client.Config{URLs: []string{"http://" + n.Addresses().Public}, Header: header})
		require.NoError(t, err)
		defer c.Close()
		test(t, c.Feed)
	})
}

// result is what a read has given.
type result struct {
	events []domain.FeedEvent
	// texts has that of each event, or else its name.
	texts  []string
	cursor domain.FeedCursor
	err    error
}

func read(t *testing.T, from source, feed domain.Feed) result {
	t.Helper()
	r := result{cursor: feed.After}
	for event, err := range from(t.Context(), feed) {
		if r.err = err; err != nil {
			break
		}
		if r.cursor = event.Cursor; event.Name != "" {
			r.events, r.texts = append(r.events, event), append(r.texts, textOf(event))
		}
	}
	return r
}

func textOf(event domain.FeedEvent) string {
	if _, rest, found := strings.Cut(string(event.Data), `"text":"`); found {
		text, _, _ := strings.Cut(rest, `"`)
		return text
	}
	return event.Name
}

func mustRead(t *testing.T, from source, feed domain.Feed) result {
	t.Helper()
	r := read(t, from, feed)
	require.NoError(t, r.err)
	return r
}

// writeMany writes words one after another, each to one of a few memos, and returns them.
func writeMany(n *rig.Node, prefix string, count int) (texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprint(prefix, i))
		n.Must(memos.to(fmt.Sprint("m", i*i%23), texts[i]))
	}
	return texts
}

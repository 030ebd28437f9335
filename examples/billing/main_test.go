package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"
)

const secret = "the key that only these tests sign with"

// TestMain is the service itself in the processes that the tests kill.
func TestMain(m *testing.M) {
	if os.Getenv("BILLING_SECRET") != "" {
		main()
		return
	}
	goleak.VerifyTestMain(m)
}

// user calls the service over HTTP.
type user struct{ url, tenant, name, role string }

// call repeats a request until the service has answered it.
func (u user) call(ctx context.Context, method, path, key, body string, into any) (int, error) {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		jwt.RegisteredClaims{Subject: u.name, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}, u.tenant, []string{u.role},
	}).SignedString([]byte(secret))
	if err != nil {
		return 0, err
	}
	return backoff.Retry(ctx, func() (int, error) {
		request, err := http.NewRequestWithContext(ctx, method, u.url+"/billing/"+path, strings.NewReader(body))
		if err != nil {
			return 0, backoff.Permanent(err)
		}
		request.Header.Set("Authorization", "Bearer "+token)
		if method == http.MethodPost {
			request.Header.Set("Content-Type", "application/json")
			request.Header.Set("Idempotency-Key", key)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, err
		}
		defer response.Body.Close()
		if response.StatusCode > http.StatusInternalServerError {
			return 0, errors.New(response.Status)
		}
		if into != nil {
			err = json.NewDecoder(response.Body).Decode(into)
		}
		return response.StatusCode, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)))
}

// flakyProvider fails a quarter of its requests, half of them after it has acted. It declines
// the first charge of every other invoice, and sends each webhook twice.
type flakyProvider struct {
	service  string
	webhooks errgroup.Group
	// charged ticks for each new charge.
	charged chan struct{}

	mu     sync.Mutex
	random *rand.Rand
	seen   map[string]bool
	taken  map[string]decimal.Decimal // by tenant and invoice
}

func (p *flakyProvider) handler(ctx context.Context) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var o order
		p.mu.Lock()
		defer p.mu.Unlock()
		luck, key := p.random.IntN(8), r.Header.Get("Idempotency-Key")
		if json.NewDecoder(r.Body).Decode(&o) == nil && luck > 0 && !p.seen[key] {
			p.seen[key] = true
			p.act(ctx, r.URL.Path, key, o)
		}
		if luck < 2 {
			http.Error(w, "try again", http.StatusBadGateway)
		} else {
			fmt.Fprintf(w, `{"id":%q}`, key)
		}
	}
}

func (p *flakyProvider) act(ctx context.Context, path, key string, o order) {
	name := o.Tenant + "/" + o.Invoice
	switch path {
	case "/refunds":
		p.taken[name] = p.taken[name].Sub(o.Amount)
	case "/charges":
		succeeded := o.Attempt > 1 || o.Invoice[len(o.Invoice)-1]%2 == 0
		if succeeded {
			p.taken[name] = p.taken[name].Add(o.Amount)
		}
		for range 2 {
			p.webhooks.Go(func() error {
				body := fmt.Sprintf(`{"attempt":%d,"succeeded":%t}`, o.Attempt, succeeded)
				status, err := user{p.service, o.Tenant, "provider", roleProvider}.call(ctx, http.MethodPost, "invoice/"+o.Invoice+"/report-charge", key, body, nil)
				if err == nil && status != http.StatusOK {
					err = fmt.Errorf("the webhook for %s got %d", name, status)
				}
				return err
			})
		}
		select {
		case p.charged <- struct{}{}:
		default:
		}
	}
}

func (p *flakyProvider) takenFor(name string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.taken[name].StringFixed(2)
}

// deployment is the service in a process of its own, with its provider.
type deployment struct {
	t        *testing.T
	provider *flakyProvider
	args     []string
	process  *exec.Cmd
}

func deploy(t *testing.T) *deployment {
	t.Helper()
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	p := &flakyProvider{
		service: "http://" + free.Addr().String(), charged: make(chan struct{}, 1),
		random: rand.New(rand.NewPCG(1, 2)), seen: map[string]bool{}, taken: map[string]decimal.Decimal{},
	}
	server := httptest.NewServer(p.handler(t.Context()))
	t.Cleanup(server.Close)
	d := &deployment{t: t, provider: p, args: []string{"--listen", free.Addr().String(), "--dir", t.TempDir(), "--provider", server.URL, "--dunning", "50ms"}}
	d.start()
	t.Cleanup(d.kill)
	return d
}

func (d *deployment) start() {
	d.process = exec.CommandContext(context.WithoutCancel(d.t.Context()), os.Args[0], d.args...)
	d.process.Env = append(os.Environ(), "BILLING_SECRET="+secret)
	log, err := d.process.StderrPipe()
	require.NoError(d.t, err)
	require.NoError(d.t, d.process.Start())
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); said = append(said, lines.Text()) {
		if strings.Contains(lines.Text(), "ready") {
			go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process
			return
		}
	}
	d.t.Fatal(strings.Join(said, "\n"))
}

func (d *deployment) kill() {
	require.NoError(d.t, d.process.Process.Kill())
	require.Error(d.t, d.process.Wait())
}

func (d *deployment) user(tenant, name, role string) user {
	return user{d.provider.service, tenant, name, role}
}

func (d *deployment) post(u user, path, body string) int {
	status, err := u.call(d.t.Context(), http.MethodPost, path, uuid.NewString(), body, nil)
	assert.NoError(d.t, err)
	return status
}

func (d *deployment) get(u user, path string, into any) int {
	status, err := u.call(d.t.Context(), http.MethodGet, path, "", "", into)
	assert.NoError(d.t, err)
	return status
}

// await reads a state until it fits.
func await[S any](d *deployment, u user, path string, fits func(S) bool) S {
	var read struct{ State S }
	assert.Eventually(d.t, func() bool { return d.get(u, path+"/state", &read) == http.StatusOK && fits(read.State) }, time.Minute, 20*time.Millisecond, path)
	return read.State
}

// join signs a customer up, and returns once that is decided.
func (d *deployment) join(tenant, email string) (user, Customer) {
	u := d.user(tenant, uuid.NewString(), roleCustomer)
	assert.Equal(d.t, http.StatusCreated/100, d.post(u, "customer/"+u.name+"/sign-up", fmt.Sprintf(`{"email":%q,"zone":"Europe/London"}`, email))/100)
	return u, await(d, u, "customer/"+u.name, func(c Customer) bool { return c.Status != "new" })
}

func isSettled(i Invoice) bool { return i.Status == "settled" }

func TestNobodyIsChargedTwiceThoughTheServiceIsKilled(t *testing.T) {
	t.Parallel()
	const each = 30
	d, tenants := deploy(t), []string{"acme", "zenith"}
	var joining sync.WaitGroup
	for i := range each * len(tenants) {
		joining.Go(func() {
			u, _ := d.join(tenants[i%len(tenants)], fmt.Sprintf("c%d@example.com", i))
			assert.Equal(t, http.StatusOK, d.post(u, "customer/"+u.name+"/subscribe", `{"amount":"9.99"}`))
		})
	}
	for range 4 {
		select {
		case <-d.provider.charged:
		case <-time.After(time.Second): // all may be charged by now
		}
		d.kill()
		d.start()
	}
	joining.Wait()

	for _, tenant := range tenants {
		admin, billed := d.user(tenant, "root", roleAdmin), map[string]bool{}
		for number := range int64(each) {
			id := Number{number + 1}.String()
			billed[await(d, admin, "invoice/"+id, isSettled).Customer] = true
			assert.Equal(t, "9.99", d.provider.takenFor(tenant+"/"+id), id)
		}
		assert.Len(t, billed, each)
		assert.EqualValues(t, each, await(d, admin, "series/invoices", func(Number) bool { return true }).Number, "the numbers have no gap")
	}
	require.NoError(t, d.provider.webhooks.Wait())
}

func TestEachSeesAndDoesOnlyWhatIsItsOwn(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	ann, _ := d.join("acme", "ann@example.com")
	bob, _ := d.join("acme", "bob@example.com")
	admin := d.user("acme", "root", roleAdmin)
	_, second := d.join("acme", "Ann@example.com")
	_, elsewhere := d.join("zenith", "ann@example.com")
	assert.Equal(t, []string{"declined", "active"}, []string{second.Status, elsewhere.Status})

	require.Equal(t, http.StatusOK, d.post(ann, "customer/"+ann.name+"/subscribe", `{"amount":"25.00"}`))
	await(d, ann, "invoice/INV-000001", isSettled)
	month := "views/revenue/" + time.Now().UTC().Format("2006-01")
	for path, want := range map[string][2]int{ // for another customer, and for an administrator
		"invoice/INV-000001/state": {http.StatusNotFound, http.StatusOK}, "series/invoices/state": {http.StatusForbidden, http.StatusOK},
		"views/statements/INV-000001": {http.StatusNotFound, http.StatusForbidden}, "views/revenue": {http.StatusForbidden, http.StatusOK},
	} {
		assert.Equal(t, want, [2]int{d.get(bob, path, nil), d.get(admin, path, nil)}, path)
	}

	assert.Equal(t, http.StatusForbidden, d.post(ann, "invoice/INV-000001/refund", `{}`))
	assert.Equal(t, http.StatusForbidden, d.post(ann, "invoice/INV-000001/report-charge", `{"attempt":1,"succeeded":true}`))
	assert.Equal(t, http.StatusOK, d.post(admin, "invoice/INV-000001/refund", `{}`))
	assert.Eventually(t, func() bool {
		var line Line
		var total Money
		return d.get(ann, "views/statements/INV-000001", &line) == http.StatusOK && line.Status == "refunded" &&
			d.get(admin, month, &total) == http.StatusOK && total.Amount.IsZero() && d.provider.takenFor("acme/INV-000001") == "0.00"
	}, time.Minute, 20*time.Millisecond)

	assert.Equal(t, http.StatusForbidden, d.post(ann, "customer/"+ann.name+"/grant", `{"amount":"10"}`))
	assert.Equal(t, http.StatusOK, d.post(admin, "customer/"+ann.name+"/grant", `{"amount":"10"}`))
	for _, to := range []string{uuid.NewString(), bob.name} { // the first is nobody, so that comes back
		assert.Equal(t, http.StatusOK, d.post(ann, "customer/"+ann.name+"/transfer", fmt.Sprintf(`{"to":%q,"amount":"2.50"}`, to)))
	}
	await(d, bob, "customer/"+bob.name, func(c Customer) bool { return c.Credit.String() == "2.5" })
	await(d, ann, "customer/"+ann.name, func(c Customer) bool { return c.Credit.String() == "7.5" })
	require.NoError(t, d.provider.webhooks.Wait())
}

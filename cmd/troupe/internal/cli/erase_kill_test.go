package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/residue"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/store/anystore"
)

const (
	marker = "qzx7marker"
	// storeVariable makes the test's own program a node on that store.
	storeVariable = "TROUPE_TEST_CRM_STORE"
)

func payUnlessNegative(p crm.Person) error {
	if p.Amount < 0 {
		return errors.New("the bank refuses")
	}
	return nil
}

// TestAsANode is the process that the test below kills. It ends with its input, should that test die first.
func TestAsANode(t *testing.T) {
	location := os.Getenv(storeVariable)
	if location == "" {
		t.Skip("it runs only as another test's child")
	}
	logger := slog.New(slog.DiscardHandler)
	s, err := anystore.Open(t.Context(), location, anystore.Options{Partitions: 4, Logger: logger})
	require.NoError(t, err)
	config := troupe.Config{Store: s, Public: "127.0.0.1:0", Admin: troupe.Admin{Address: "127.0.0.1:0"}, Logger: logger}
	config.Authenticate = func(*http.Request) (domain.Principal, error) { return domain.Principal{Privileged: true}, nil }
	crm.Configure(&config, payUnlessNegative)
	node, err := troupe.Start(t.Context(), config)
	require.NoError(t, err)
	fmt.Println("http://"+node.Addresses().Public, "http://"+node.Addresses().Admin)
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

// process is a node in a process of its own.
type process struct {
	command             *exec.Cmd
	publicURL, adminURL string
	public              *client.Client
	admin               *admin.Client
	kill                func()
}

func startProcess(t *testing.T, location string) *process {
	t.Helper()
	p := &process{command: exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAsANode$")}
	p.command.Env = append(os.Environ(), storeVariable+"="+location)
	_, err := p.command.StdinPipe()
	require.NoError(t, err)
	out, err := p.command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, p.command.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	p.publicURL, p.adminURL, _ = strings.Cut(strings.TrimSpace(line), " ")
	p.public, err = client.New(client.Config{URLs: []string{p.publicURL}})
	require.NoError(t, err, line)
	p.admin, err = admin.NewClient(p.adminURL, admin.Options{})
	require.NoError(t, err)
	p.kill = sync.OnceFunc(func() {
		_, _ = p.command.Process.Kill(), p.command.Wait() // the error says that it was killed
		p.public.Close()
		p.admin.Close()
	})
	t.Cleanup(p.kill)
	return p
}

// answers returns what the routes of both ports say of some aggregates, by route.
func (p *process) answers(t *testing.T, refs []domain.Ref) map[string]string {
	t.Helper()
	urls := []string{p.publicURL + "/wow/feed?allTenants=true&limit=10000"}
	for _, route := range []string{"service", "cluster", "stats", "subscriptions", "parked", "timers", "projections", "builds", "declarations", "erasures"} {
		urls = append(urls, p.adminURL+"/api/"+route)
	}
	for _, ref := range refs {
		path, tenant := "/crm/"+ref.Kind.Name+"/"+ref.ID, "?tenant="+ref.Tenant
		for _, route := range []string{path + "/state", "/crm/views/people/" + ref.ID, "/crm/views/people?prefix=" + ref.ID, "/crm/views/people?index=by-email&email.prefix=" + marker} {
			urls = append(urls, p.publicURL+route+"#"+ref.Tenant)
		}
		for _, part := range []string{tenant, "/history" + tenant, "/caused" + tenant + "&version=1", "/caused" + tenant + "&version=2"} {
			urls = append(urls, p.adminURL+"/api/aggregates"+path+part)
		}
	}
	answers := map[string]string{}
	for _, url := range urls {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		if request.Close = true; request.URL.Fragment != "" {
			request.Header.Set("Wow-Scope", `tenant="`+request.URL.Fragment+`"`)
		}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		require.Contains(t, []int{http.StatusOK, http.StatusNotFound}, response.StatusCode, "%s: %s", url, body)
		answers[url] = string(body)
	}
	return answers
}

// traces lists the answers, files, dumps and backups that have the marker.
func (p *process) traces(t *testing.T, location string, refs []domain.Ref) (found []string) {
	t.Helper()
	for url, answer := range p.answers(t, refs) {
		if strings.Contains(answer, marker) {
			found = append(found, url)
		}
	}
	if isDatabase, _ := anystore.IsDatabase(location); isDatabase {
		dump, err := pgtest.Dump(t.Context(), location)
		require.NoError(t, err)
		if strings.Contains(dump, marker) || strings.Contains(dump, fmt.Sprintf("%x", marker)) {
			found = append(found, "store")
		}
		return found
	}
	files, err := residue.InDir(location, marker)
	require.NoError(t, err)
	var backup bytes.Buffer
	_, err = p.admin.Backup(t.Context(), &backup)
	require.NoError(t, err)
	archived, err := residue.InBackup(&backup, marker)
	require.NoError(t, err)
	if len(files) > 0 {
		found = append(found, "store")
	}
	return slices.Concat(found, files, archived)
}

func TestAfterErasureUnderLoadAndKillsTheMarkerIsNowhere(t *testing.T) {
	t.Parallel()
	for name, location := range map[string]func(testing.TB) string{"pebble": testing.TB.TempDir, "postgres": pgtest.Database} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eraseUnderFire(t, location(t))
		})
	}
}

func eraseUnderFire(t *testing.T, location string) {
	t.Helper()
	var current atomic.Pointer[process]
	p := startProcess(t, location)
	current.Store(p)
	erasures := []domain.ErasureRequest{
		{Action: domain.ActionForget, Ref: crm.Customer.Ref("ann")},
		{Action: domain.ActionDelete, Ref: crm.Customer.Ref("bob")},
		{Action: domain.ActionDeleteTenant, Ref: domain.Ref{Tenant: "acme"}},
	}
	customers := []domain.Ref{erasures[0].Ref, erasures[1].Ref, {Kind: crm.Customer, Tenant: "acme", ID: "cy"}}
	refs := slices.Clone(customers)
	for _, ref := range customers {
		refs = append(refs, p.fill(t, ref))
	}
	before := p.traces(t, location, refs)
	for _, place := range []string{"store", "/wow/feed", "/state", "by-email", "/history", "/api/parked"} {
		require.True(t, slices.ContainsFunc(before, func(trace string) bool { return strings.Contains(trace, place) }), "the marker is not in %s: %s", place, before)
	}

	ctx, endLoad := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer endLoad()
	for tenant, email := range map[string]string{"other": "harmless", "acme": marker} {
		load.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				attempt, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
				id, person := fmt.Sprint("c", i/4), crm.Person{Email: fmt.Sprint(email, i), Amount: 1}
				for _, command := range []domain.Command[crm.Person]{crm.Register, crm.Pay} {
					_, _ = current.Load().public.Send(attempt, command.To(id, person).ForTenant(tenant)) // the node is often dead
				}
				cancel()
			}
		})
	}
	for _, request := range erasures {
		_, err := p.admin.Erase(t.Context(), request)
		require.NoError(t, err)
	}

	// The node is killed at once, and again whenever an erasure has been seen to reach a stage that none had.
	seen := map[domain.ErasureStage]bool{}
	for complete := false; !complete; {
		p.kill()
		p = startProcess(t, location)
		current.Store(p)
		eventually(t, "an erasure to go on", func() (moved bool) {
			_, err := p.admin.Skip(t.Context(), admin.Selection{All: true})
			require.NoError(t, err)
			page, err := p.admin.Erasures(t.Context(), admin.Paging{})
			require.NoError(t, err)
			for _, status := range page.Items {
				moved, seen[status.Stage] = moved || !seen[status.Stage], true
			}
			complete = !slices.ContainsFunc(page.Items, func(s domain.ErasureStatus) bool { return s.Stage != domain.StageComplete })
			return moved || complete
		})
	}
	t.Logf("it was killed in the stages %v", seen)
	require.Empty(t, p.traces(t, location, refs))
	endLoad()
	load.Wait()

	run(t, 0, "rebuild", "crm/people", "--admin", p.adminURL)
	eventually(t, "the rebuild", func() bool {
		all, err := p.admin.Projections(t.Context())
		return err == nil && !all[0].Rebuilding
	})
	for _, ref := range customers {
		repeat, err := p.public.Send(t.Context(), crm.Register.To(ref.ID, crm.Person{Email: marker}).ForTenant(ref.Tenant).WithRequestID("first"))
		require.NoError(t, err)
		require.True(t, repeat.Duplicate)
		require.NotContains(t, string(repeat.Reply), marker)
		_, err = p.public.Send(t.Context(), crm.Register.To(ref.ID, crm.Person{Email: marker}).ForTenant(ref.Tenant).WithRequestID("second"))
		require.ErrorIs(t, err, crm.ErrKnown)
		require.NotContains(t, err.Error(), marker)
	}
	require.Empty(t, p.traces(t, location, refs))
	p.kill()
	require.Contains(t, run(t, 0, "verify", location).out, "still to be scrubbed: 0")
}

// fill gets the marker into all that a customer can have, and returns a parcel whose saga has it too.
func (p *process) fill(t *testing.T, ref domain.Ref) domain.Ref {
	t.Helper()
	send := func(request domain.Request, want error) {
		t.Helper()
		_, err := p.public.Send(t.Context(), request.ForTenant(ref.Tenant))
		require.ErrorIs(t, err, want)
	}
	secret, paid := crm.Person{Email: marker, Amount: 1}, domain.Handled("crm", "payouts")
	send(crm.Register.To(ref.ID, secret).WithRequestID("first").WaitFor(domain.Handled("crm", "people")), nil)
	send(crm.Register.To(ref.ID, secret).WithRequestID("second"), crm.ErrKnown)
	for range 4 {
		send(crm.Pay.To(ref.ID, secret).WaitFor(paid), nil)
	}
	send(crm.Pay.To(ref.ID, crm.Person{Email: marker, Amount: -1}).WaitFor(paid), domain.ErrParked)
	send(crm.Ship.To(ref.ID, crm.Order{Customer: ref.ID}).WaitFor(domain.Handled("crm", "shipping")), crm.ErrKnown)
	return domain.Ref{Kind: crm.Parcel, Tenant: ref.Tenant, ID: ref.ID}
}

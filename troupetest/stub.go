package troupetest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/valyala/fastjson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// Stub fakes a command of another service, and replaces any earlier stub for it. The function answer returns nil,
// or the error that the service would return. It is never called concurrently, nor again for a request id that it
// has decided. If it is nil, all calls succeed.
func Stub[C any](s *Scenario, command domain.Command[C], answer func(id string, body C) error) {
	s.peers.mu.Lock()
	defer s.peers.mu.Unlock()
	s.peers.stubs = slices.Insert(s.peers.stubs, 0, stub{command.Contract(), func(cmd *message.Command) error {
		var body C
		if err := strictjson.Unmarshal(cmd.Body, &body); err != nil || answer == nil {
			return err
		}
		return answer(cmd.Ref.ID, body)
	}})
}

type stub struct {
	contract *domain.Contract
	answer   func(*message.Command) error
}

// peers fakes all other services. It is both the node's resolver and the transport of its calls.
type peers struct {
	mu      sync.Mutex
	stubs   []stub
	called  []*message.Command
	decided map[string]message.Outcome // by request id
}

func (*peers) Reaches(string) bool { return true }
func (*peers) Unreachable(string)  {}

func (*peers) Resolve(_ context.Context, context string) ([]string, error) {
	return []string{"http://" + context + ".invalid"}, nil
}

// RoundTrip implements [http.RoundTripper].
func (p *peers) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	answer := httptest.NewRecorder()
	for _, s := range p.stubs {
		if id, ok := match(s.contract, r, body); ok {
			requestID := r.Header.Get(wire.HeaderRequestID)
			ref := s.contract.Kind.Ref(cmp.Or(id, message.DeriveID(requestID)))
			cmd := &message.Command{Ref: ref, Name: s.contract.Name, ID: requestID, RequestID: requestID, Body: body}
			outcome := p.decide(s, cmd)
			outcome.Describe(cmd)
			wire.WriteOutcome(answer, &outcome)
			asked := *cmd
			call, _ := wire.DecodeCall(r.Header.Get(wire.HeaderCall), "") // the scenario's node has written it
			asked.Ref.ID, asked.Ref.Tenant = id, call.Tenant
			p.called = append(p.called, &asked)
			return answer.Result(), nil
		}
	}
	wire.WriteStatus(answer, http.StatusNotImplemented, "the scenario has no stub for "+r.URL.Path)
	return answer.Result(), nil
}

func (p *peers) decide(s stub, cmd *message.Command) message.Outcome {
	outcome, decided := p.decided[cmd.RequestID]
	if outcome.Duplicate = decided; decided {
		return outcome
	}
	if err := s.answer(cmd); err != nil {
		if outcome.Err, _ = errors.AsType[*domain.Error](err); outcome.Err == nil {
			outcome.Err = domain.ErrFailed.Withf("%v", err)
		}
	}
	if outcome.Err == nil || outcome.Err.Decided() {
		p.decided[cmd.RequestID] = outcome
	}
	return outcome
}

// match reports whether a request is on one of the contract's routes, and for which aggregate.
func match(contract *domain.Contract, r *http.Request, body []byte) (id string, ok bool) {
	path := r.URL.EscapedPath()
	for _, route := range contract.Routes {
		before, after, byID := strings.Cut(route.Path, "{id}")
		switch {
		case route.Method != r.Method:
		case !byID && path == route.Path:
			return fastjson.GetString(body, contract.IDProperty), true
		case byID && len(path) > len(before)+len(after) && strings.HasPrefix(path, before) && strings.HasSuffix(path, after):
			id, err := url.PathUnescape(path[len(before) : len(path)-len(after)])
			return id, err == nil
		}
	}
	return "", false
}

func (p *peers) calls() []*message.Command {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.called)
}

func (p *peers) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.called = nil
}

package main

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// faultyProxy sits between sales and the warehouse. From time to time it picks a call, and refuses all of the
// saga's attempts at it. That parks the order with only some of its stock reserved. The fault is then over, so a
// resume completes the order.
type faultyProxy struct {
	next     http.RoundTripper
	attempts int
	interval time.Duration

	mu        sync.Mutex
	lastFault time.Time
	refusals  map[string]int // how many are left, by request id
}

const proxyProblem = `{"detail": "the proxy in front of the warehouse refused the call: its certificate is being renewed"}`

func (p *faultyProxy) RoundTrip(r *http.Request) (*http.Response, error) {
	if !p.refuses(r.Header.Get("Wow-Request-Id")) {
		return p.next.RoundTrip(r)
	}
	answer := httptest.NewRecorder()
	answer.Header().Set("Content-Type", "application/problem+json")
	answer.WriteHeader(http.StatusForbidden)
	answer.Body.WriteString(proxyProblem)
	return answer.Result(), r.Body.Close()
}

func (p *faultyProxy) refuses(requestID string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if requestID != "" && time.Since(p.lastFault) > p.interval {
		p.lastFault, p.refusals[requestID] = time.Now(), p.attempts
	}
	left := p.refusals[requestID]
	if left > 1 {
		p.refusals[requestID]--
	} else {
		delete(p.refusals, requestID)
	}
	return left > 0
}

package spec

import (
	"cmp"
	"time"
)

// Policy converts to and from the Policy of package saga, which describes its fields.
type Policy struct {
	Attempts, OverloadAttempts int
	Pause, SlowRetry           time.Duration
	SlowRetries                int
	Timeout                    time.Duration
	Concurrency                int
	ProbeInterval              time.Duration
	InFlight                   int
	SaveInterval, StopTimeout  time.Duration
}

// Or returns a subscription's policy with its zero fields taken from the node's.
func (p Policy) Or(node Policy) Policy {
	node.Attempts, node.OverloadAttempts = cmp.Or(p.Attempts, node.Attempts), cmp.Or(p.OverloadAttempts, node.OverloadAttempts)
	node.Pause, node.Timeout = cmp.Or(p.Pause, node.Pause), cmp.Or(p.Timeout, node.Timeout)
	node.SlowRetry, node.SlowRetries = cmp.Or(p.SlowRetry, node.SlowRetry), cmp.Or(p.SlowRetries, node.SlowRetries)
	node.Concurrency, node.InFlight = cmp.Or(p.Concurrency, node.Concurrency), cmp.Or(p.InFlight, node.InFlight)
	return node
}

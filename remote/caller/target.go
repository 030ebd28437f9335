package caller

import (
	"maps"
	"strings"
	"sync"
	"time"
)

// avoidance is how long an instance that stayed silent is tried last.
const avoidance = 30 * time.Second

// target is what a caller knows of one context.
type target struct {
	context string

	mu      sync.Mutex
	calls   int
	avoided map[string]time.Time // until when, by base URL
}

func (c *Caller) target(context string) *target {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.targets[context]
	if t == nil {
		t = &target{context: context, avoided: map[string]time.Time{}}
		c.targets[context] = t
	}
	return t
}

// order says in which order to try the instances: each call starts at the next
// one, and those to avoid come last.
func (t *target) order(urls []string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.avoided, func(_ string, until time.Time) bool { return !time.Now().Before(until) })
	var first, last []string
	for _, url := range urls {
		url = strings.TrimRight(url, "/")
		if _, avoided := t.avoided[url]; avoided {
			last = append(last, url)
		} else {
			first = append(first, url)
		}
	}
	// Each group turns by itself, or the neighbour of an avoided instance would get its share too.
	order := make([]string, 0, len(urls))
	for _, group := range [][]string{first, last} {
		for i := range group {
			order = append(order, group[(t.calls+i)%len(group)])
		}
	}
	t.calls++
	return order
}

func (t *target) avoid(url string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.avoided[url] = time.Now().Add(avoidance)
}

package live

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFullNodeGivesTenantsAndThenOwnersEqualShares(t *testing.T) {
	a := admission{limit: 12, tenants: map[string]*tenant{}}
	fill := func(tenant, owner string) (admitted int) {
		for ; admitted < 100; admitted++ {
			if _, ok := a.admit(&Watcher{tenant: tenant, owner: owner}); !ok {
				break
			}
		}
		return admitted
	}
	assert.Equal(t, 12, fill("acme", "ann"), "one may use all the room that nobody else wants")
	assert.Equal(t, 6, fill("globex", ""))
	assert.Equal(t, 3, fill("acme", "bob"))
	assert.Equal(t, 4, fill("initech", ""))
	assert.Equal(t, 0, fill("globex", ""))
	assert.Len(t, a.tenants["acme"].owners["bob"], 2)

	watchers := a.all()
	assert.Len(t, watchers, 12)
	for _, w := range append(watchers, watchers...) {
		a.release(w)
	}
	assert.Zero(t, a.count)
	assert.Empty(t, a.tenants)
}

package async

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFullNodeGivesTenantsAndThenOwnersEqualShares(t *testing.T) {
	a := NewShares[*int](12)
	fill := func(tenant, owner string) (admitted int) {
		for ; admitted < 100; admitted++ {
			if _, ok := a.Admit(new(int), Party{tenant, owner}); !ok {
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

	holders := a.All()
	assert.Len(t, holders, 12)
	for _, w := range append(holders, holders...) {
		a.Release(w)
	}
	assert.Empty(t, a.All())
	assert.Empty(t, a.tenants)
}

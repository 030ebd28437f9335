package fair

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func fill(r *Reserve, tenant string, bytes int) (count int) {
	for r.Acquire(tenant, bytes) {
		count++
	}
	return count
}

func TestOneTenantMeetsTheLimitExactlyAndAllTogetherExceedItByThreeAllowances(t *testing.T) {
	for name, bytes := range map[string]int{"by count": 0, "by bytes": 1 << 10} {
		common, reserve := Divide(Size{Count: 160 * (1 + bytes), Bytes: 160 << 10}, 1<<10)
		assert.EqualValues(t, 150<<10, common.Bytes, name)
		for tenant := range allowances {
			assert.Equal(t, 10, fill(reserve, strconv.Itoa(tenant), bytes), name)
		}
		assert.Zero(t, fill(reserve, "late", bytes), name)
		for range 10 {
			reserve.Release("0", bytes)
		}
		assert.NotContains(t, reserve.byTenant, "0", name)
		assert.Equal(t, 10, fill(reserve, "late", bytes), name)
	}
}

func TestALimitThatIsTooSmallToDivideHasNoReserve(t *testing.T) {
	for _, limit := range []Size{{Count: 15, Bytes: 1 << 30}, {Count: 4096, Bytes: 1 << 20}} {
		common, reserve := Divide(limit, 1<<20)
		assert.Equal(t, limit, common)
		assert.Zero(t, fill(reserve, "a", 0))
	}
}

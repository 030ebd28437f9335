package owner

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShelfReturnsWhatWasPutOrNothing(t *testing.T) {
	s, put, random := shelf{count: 7}, map[Key][]byte{}, rand.New(rand.NewPCG(1, 2))
	hits := 0
	for i := range 5000 {
		k := Key{Lo: random.Uint64N(20), Hi: random.Uint64N(3)}
		var taken []byte
		s.take(k, func(packed []byte) { taken = bytes.Clone(packed); hits++ })
		require.Equal(t, put[k], taken)
		delete(put, k)
		if random.IntN(4) > 0 {
			put[k] = bytes.Repeat([]byte{byte(i)}, 1+random.IntN(2<<10))
			s.put(k, put[k])
		}
		if random.IntN(50) == 0 {
			s.thin()
			maps.DeleteFunc(put, func(k Key, _ []byte) bool { return int(k.Lo)%s.count == s.hand })
		}
	}
	assert.Greater(t, hits, 1000)
	for range s.count {
		s.thin()
	}
	assert.Zero(t, s.size)
}

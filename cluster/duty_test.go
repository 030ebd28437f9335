package cluster

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNodeStandsInUntilThePeerIsBackOrGossipHasKeptIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		count := func(owns func(int) bool) (owned int32) {
			for partition := range 64 {
				if owns(partition) {
					owned++
				}
			}
			return owned
		}
		var owned atomic.Int32
		duty := NewDuty(time.Second, func(view View) { owned.Store(count(view.Owns)) })
		all := NewView("a", []string{"a", "b", "c"})
		own, withBs := count(all.Owns), count(NewView("a", []string{"a", "c"}).Owns)
		duty.Follow(all)
		assert.Equal(t, own, owned.Load())

		first := duty.StandIn("b")
		assert.Equal(t, withBs, owned.Load())
		first()
		assert.Equal(t, own, owned.Load())

		duty.StandIn("b")
		first()
		time.Sleep(29 * time.Second)
		assert.Equal(t, withBs, owned.Load(), "an earlier outage does not end a later one")
		time.Sleep(2 * time.Second)
		assert.Equal(t, own, owned.Load())
	})
}

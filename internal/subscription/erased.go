package subscription

import (
	"errors"
	"time"
)

// codeErased is the code of a saga's failure at a commit whose values it needs, and an erasure has removed.
const codeErased = "wow.subscription.erased"

// errErased parks the commit with no slow retry, for an operator to skip.
var errErased = errors.New("the commit's personal values were erased before the saga came to it")

// Release drops what the engine caches of records, timers and rows. It returns once that is done.
func (e *Engine) Release() {
	e.self.Call(func(s *shell) {
		s.core.Release(time.Now())
		s.flushSoon()
	})
}

package subscription

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/troupe/troupe/store"
)

const (
	// batchTime is how long a transaction goes on taking further commits.
	batchTime = 250 * time.Millisecond
	// statementsTimeout bounds the handlers of one commit.
	statementsTimeout = 10 * time.Second
)

// tables applies the batches of a projection that writes the service's own tables.
type tables struct {
	*projector
	database store.Transactor[any]
}

// draft starts over, without that commit, whenever one fails. Savepoints would
// cost every commit a round trip, and would not survive a handler's timeout.
func (t *tables) draft(ctx context.Context, guard *sentry, batch []*work, whole bool) (draft, error) {
	// Or the same partitions would always come first, while time lasts.
	rand.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] }) //nolint:gosec // fairness
	for _, w := range batch {
		w.applied, w.failed = 0, nil
	}
	var began time.Time
	for {
		tx, err := t.database.Begin(ctx, t.key())
		if err != nil {
			return nil, err
		}
		if began.IsZero() {
			began = time.Now()
		}
		clean, err := t.applyAll(ctx, guard, tx, batch, func() bool { return whole || time.Since(began) < batchTime })
		if clean {
			return tx, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// applyAll applies what an earlier run had, and more while there is time. At the first failure it rolls back.
func (t *tables) applyAll(ctx context.Context, guard *sentry, tx store.Transaction[any], batch []*work, hasTime func() bool) (clean bool, _ error) {
	defer func() { // also if the goroutine ends here
		if !clean {
			tx.Rollback()
		}
	}()
	for _, w := range batch {
		for i := 0; i < w.applied || i < len(w.commits) && w.failed == nil && hasTime(); i++ {
			commit := w.commits[i]
			failed := tx.Try(func(tx any) error { return guard.Lend(commit, func() error { return t.apply(ctx, tx, commit) }) })
			if err := ctx.Err(); err != nil {
				return false, err
			}
			if isOutage(failed) {
				return false, errors.Join(store.ErrUnavailable, failed)
			}
			if failed != nil {
				w.applied, w.failed = i, classify(failed)
				return false, nil
			}
			w.applied = max(w.applied, i+1)
		}
	}
	return true, nil
}

func (t *tables) apply(ctx context.Context, tx any, commit *store.Record) error {
	ctx, cancel := context.WithTimeout(ctx, statementsTimeout)
	defer cancel()
	return t.react(ctx, t.engine.config.Catalog, commit, tx)
}

func isOutage(err error) bool {
	var answer interface{ SQLState() string }
	return errors.As(err, &answer) && strings.HasPrefix(answer.SQLState(), "57P")
}

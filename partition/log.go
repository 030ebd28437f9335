package partition

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/core/owner"
)

// loggedInFull is how many errors of a sort are logged before that is paced.
const loggedInFull = 20

// pacedLog keeps a client that retries from flooding the log.
type pacedLog struct {
	logger  *slog.Logger
	trouble rate.Sometimes
	paces   sync.Map // a *rate.Sometimes for each topic
}

type topic struct {
	message string
	kind    domain.Kind
}

// write logs an error once a second for each kind of aggregate, and a warning once an hour.
func (p *pacedLog) write(line owner.Log) {
	fresh := &rate.Sometimes{First: loggedInFull, Interval: time.Second}
	if line.Level < slog.LevelError {
		fresh = &rate.Sometimes{Interval: time.Hour}
	}
	pace, _ := p.paces.LoadOrStore(topic{line.Message, line.Ref.Kind}, fresh)
	pace.(*rate.Sometimes).Do(func() {
		logger := p.logger.With("aggregate", line.Ref)
		if line.Command != "" {
			logger = logger.With("command", line.Command)
		}
		logger.Log(context.Background(), line.Level, line.Message, "error", panics.Explain(line.Err))
	})
}

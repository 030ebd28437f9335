package core

import (
	"log/slog"

	"github.com/troupe/troupe/domain"
)

// GiveUp names the event of a commit that a saga gives up on, and why.
type GiveUp struct {
	// Event is its place in the commit.
	Event     int
	Reason    string
	Rejection *domain.Error
}

// givesUp reports whether a failed attempt would park the track, and the saga may give up instead.
func (t *track) givesUp(a *Attempt) bool {
	counted := t.attempts
	_, again := counted.next(a.Failure, &t.lane.scheduler.Policy, 0)
	return a.MayGiveUp != nil && !again
}

// giveUp has the first commit attempted anew, with a new budget, to run the saga's give-up handler.
func (t *track) giveUp(a *Attempt) {
	l, giveUp := t.lane, *a.MayGiveUp
	giveUp.Reason = a.Failure.Reason
	t.attempts = attempts{giveUp: &giveUp}
	l.session.emit(&Log{
		Level: slog.LevelWarn, Message: "a saga gives up on an event", Subscription: l.name.String(), Each: true,
		Attributes: []any{"aggregate", t.Ref, "version", a.Commit.Version, "reason", a.Failure.Explained},
	})
	l.scheduler.enqueue(t)
}

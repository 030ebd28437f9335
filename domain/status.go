package domain

import "time"

// Parked describes an aggregate whose commits a subscription holds back, because
// one kept failing.
type Parked struct {
	// Subscription is "context/name" for a saga, "context/name@revision" for a
	// projection, and "wow/timers" for timers.
	Subscription string `json:"subscription"`
	Ref          Ref    `json:"ref"`
	// Version is the earliest version that has not been handled.
	Version int64 `json:"version"`
	// Held counts the commits, or the timers, that wait: the one that failed and all behind it.
	Held   int64     `json:"held"`
	Code   string    `json:"code"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
	// Retries counts the slow retries so far. NextRetry is zero if no further one is planned.
	Retries   int       `json:"retries"`
	NextRetry time.Time `json:"nextRetry,omitzero"`
	// Failures counts the resumes and slow retries that ended in parking it again. LastFailure is when the latest did.
	Failures    int       `json:"failures,omitzero"`
	LastFailure time.Time `json:"lastFailure,omitzero"`
	// Awaits, if set, names a called context that is down. The aggregate resumes when that context is back.
	Awaits string `json:"awaits,omitzero"`
	// Resuming says that the held commits are being handled, or about to be.
	Resuming bool `json:"resuming,omitzero"`
}

// ProjectionStatus describes the progress of a projection.
type ProjectionStatus struct {
	// Name is "context/name".
	Name string `json:"name"`
	// Served is the revision whose rows are read, and Latest the highest that the node declares.
	Served int `json:"served"`
	Latest int `json:"latest"`
	// Rebuilding says that new rows are being built, for a higher revision or at an operator's request.
	Rebuilding bool `json:"rebuilding"`
	// Done is how many of the log's Total records have been processed for the newest rows, as of the last save.
	Done  uint64 `json:"done"`
	Total uint64 `json:"total"`
	// Stalled says why the projection cannot get past its next commit, if it cannot.
	Stalled string `json:"stalled,omitzero"`
	// OutOfOrder says that a resume has given the served rows commits after later ones. A rebuild fixes that.
	OutOfOrder bool `json:"outOfOrder,omitzero"`
}

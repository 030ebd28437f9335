package admin

import (
	"time"

	"github.com/troupe/troupe/domain"
)

// Page is a part of a list.
type Page[T any] struct {
	Items []T `json:"items"`
	// Next is the After of the next page, and is empty on the last one. A page of a filtered list may be short, or
	// even empty, and still have a next page.
	Next string `json:"next,omitzero"`
}

// Paging picks a page.
type Paging struct {
	// After is the Next of the previous page, or empty for the first.
	After string
	// Limit is the maximum number of items to return: 100 if 0, and at most [MaxPage].
	Limit int
}

// MaxPage is the maximum number of items in a page, or of refs in a [Selection].
const MaxPage = 1000

// Subscription describes the lag of a saga, a projection or the index of timers. It is based on saved progress, so
// under load a healthy one is about a second behind.
type Subscription struct {
	Declared
	// Lag is how many records of the logs it has not read or not finished, and LagSeconds the age of the oldest.
	Lag        uint64  `json:"lag"`
	LagSeconds float64 `json:"lagSeconds"`
	// Rebuilding marks a projection's rows that are not served yet. Their lag is the rest of the rebuild, and delays no reader.
	Rebuilding bool `json:"rebuilding,omitzero"`
	// Stalled says why a projection cannot get past its next commit, if it cannot.
	Stalled string `json:"stalled,omitzero"`
	// Parked counts its parked aggregates, whose commits do not count as lag. MoreParked says that there were too
	// many to count them all.
	Parked     int  `json:"parked"`
	MoreParked bool `json:"moreParked,omitzero"`
}

// Filter picks parked aggregates. An empty field matches all.
type Filter struct {
	// Subscription may leave out a projection's revision.
	Subscription string `json:"subscription,omitzero"`
	Code         string `json:"code,omitzero"`
	// Aggregate is "context/name".
	Aggregate string `json:"aggregate,omitzero"`
	Tenant    string `json:"tenant,omitzero"`
	ID        string `json:"id,omitzero"`
	// Search has words that must each occur in the code, the reason or the id, in either case.
	Search string `json:"search,omitzero"`
}

// Selection says what to resume or skip. Set either Refs or All. The filter applies to both.
type Selection struct {
	Filter
	// Refs lists aggregates. One without a tenant is in the default tenant.
	Refs []domain.Ref `json:"refs,omitempty"`
	// All selects everything that the filter matches. After is the Next of the previous answer.
	All   bool   `json:"all,omitzero"`
	After string `json:"after,omitzero"`
	// AllHeld makes a skip drop all that is held of each aggregate, and not only the commit that failed.
	AllHeld bool `json:"allHeld,omitzero"`
	// Shown, if set, has an entry for each of Refs, in their order, and needs a Subscription. A skip then refuses
	// each aggregate that has moved on or grown, so that it drops nothing that the operator has not seen.
	Shown []Extent `json:"shown,omitempty"`
}

// Extent is the Version and the Held of a [domain.Parked].
type Extent struct {
	Version int64 `json:"version"`
	Held    int64 `json:"held"`
}

// Changes reports what a resume or a skip did. Changing nothing is not an error.
type Changes struct {
	// Changed counts the aggregates that were resumed or skipped.
	Changed int       `json:"changed"`
	Refused []Refusal `json:"refused"`
	// Next, if set, says that a selection with All has further matches. Send the selection again with this as its
	// After. A [Client] does that automatically.
	Next string `json:"next,omitzero"`
}

// Refusal says why nothing was done for an aggregate.
type Refusal struct {
	Subscription string     `json:"subscription,omitzero"`
	Ref          domain.Ref `json:"ref"`
	Reason       string     `json:"reason"`
}

// Skipped is a skip, with the commit that it dropped. Only the aggregate's history names a skipped timer.
type Skipped struct {
	domain.Skip
	Ref     domain.Ref `json:"ref"`
	Version int64      `json:"version"`
}

// Timer is a timer that is set and has not fired yet.
type Timer struct {
	Ref domain.Ref `json:"ref"`
	// Name is the timer's name and, after a "/", its key if it has one.
	Name string    `json:"name"`
	Due  time.Time `json:"due"`
	// Version is the aggregate's version that set the timer.
	Version int64 `json:"version"`
}

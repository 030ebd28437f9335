package core

import (
	"slices"
	"time"

	"github.com/troupe/troupe/store"
)

const (
	// recallTime is how long a recalled commit is kept at least.
	recallTime = time.Minute
	// maxRecalled bounds the newer ones, for a node whose saves keep failing.
	maxRecalled = 1 << 16
)

// recalled is what a partition's ended sessions had finished and not saved for sure, so that the next session does not
// handle it again. No session comes to a commit whose save did succeed, or that another node has passed. So the
// commits are kept in two sets, and the older is dropped in time, however often sessions fail.
type recalled struct {
	newer, older finished
	// rotation is when the newer set may take the place of the older.
	rotation time.Time
}

// finished is a set of commits that sagas have handled, with the heads that their calls rest on.
type finished struct {
	// commits has the filter under which each was handled.
	commits map[handled]*Filter
	bases   bases
}

type handled struct {
	subscription *Subscription
	head         store.Head
}

func (r *recalled) len() int { return len(r.newer.commits) + len(r.older.commits) }

func (r *recalled) add(commits []handled, under *Filter, restOn bases) {
	if r.newer.commits == nil || len(r.newer.commits) > maxRecalled {
		r.newer = finished{commits: map[handled]*Filter{}}
	}
	for _, commit := range commits {
		r.newer.commits[commit] = under
		delete(r.older.commits, commit)
	}
	r.newer.bases.merge(restOn)
}

// take removes a commit. The filter is nil if it was not there.
func (r *recalled) take(commit handled) (under *Filter, restsOn bases) {
	for _, set := range [...]finished{r.newer, r.older} {
		if under = set.commits[commit]; under != nil {
			delete(set.commits, commit)
			return under, set.bases
		}
	}
	return nil, nil
}

// age is called after each save that succeeds, so nothing is forgotten during an outage.
func (r *recalled) age(now time.Time) {
	if now.After(r.rotation) {
		*r = recalled{older: r.newer, rotation: now.Add(recallTime)}
	}
}

// takeRecalled reports whether an ended session has handled a commit, which the caller then counts as handled.
// That does not count if the subscription has gained a handler for another of its events since.
func (s *session) takeRecalled(subscription *Subscription, commit *store.Record) bool {
	if s.recalled.len() == 0 {
		return false
	}
	under, restsOn := s.recalled.take(handled{subscription, commit.Head})
	if !s.mayRead() {
		s.touched.add(s)
	}
	if under == nil || slices.ContainsFunc(commit.Events, func(event store.Event) bool {
		return s.filter.Wants(subscription, commit.Ref.Kind, event.Name) && !under.Wants(subscription, commit.Ref.Kind, event.Name)
	}) {
		return false
	}
	s.bases.merge(restsOn)
	return true
}

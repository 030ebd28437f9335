// Package saga holds all that follows a service's commits: sagas, which call
// commands; projections, which keep rows; and the firing of timers.
//
// Each rides on a subscription, which hands it the commits in order for each
// aggregate, and concurrently across aggregates. A commit that keeps failing
// parks its aggregate, durably, and holds up no other.
//
// A saga gets each commit at least once. Its calls have request ids that derive
// from the commit, so a handling that runs again gets the first outcomes, and
// each call takes effect once. A projection's rows are stored together with its
// progress, so each commit has its effect on them exactly once.
package saga

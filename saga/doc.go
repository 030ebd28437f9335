// Package saga declares what reacts to a service's commits: sagas, which send commands, and projections, which
// maintain rows. List them in the node's config.
//
// A saga gets the commits in order for each aggregate, and concurrently across
// aggregates. A projection gets them one at a time, in the order in which they
// happened. A commit that keeps failing parks its aggregate, durably: see [Policy].
//
// A saga, from [New], gets each commit at least once. The request ids of its calls derive from the commit, so a
// handler that runs again gets the original outcomes, and each call takes effect once. A [Step] does the same for
// the answers of an outside system.
//
// The rows of a projection, from [NewProjection] or [NewSQLProjection], are stored together with its progress, so
// each commit affects them exactly once.
package saga

// Package saga declares what follows a service's commits: sagas, which call
// commands, and projections, which keep rows. List them in the node's config.
//
// A saga gets the commits in order for each aggregate, and concurrently across
// aggregates. A projection gets them one at a time, in the order in which they
// happened. A commit that keeps failing parks its aggregate, durably: see [Policy].
//
// A saga, from [New], gets each commit at least once. Its calls have request ids
// that derive from the commit, so a handling that runs again gets the first
// outcomes, and each call takes effect once. A [Step] does the like for what an
// outside system answers.
//
// The rows of a projection, from [NewProjection] or [NewSQLProjection], are stored
// together with its progress, so each commit has its effect on them exactly once.
package saga

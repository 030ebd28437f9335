// Package admin is the API for operators: its JSON types, its handler and its
// client. Any node answers for the whole cluster.
//
//	GET  /api/service                                    Service
//	GET  /api/cluster                                    Cluster
//	GET  /api/stats                                      Stats
//	GET  /api/subscriptions                              Page of Subscription
//	GET  /api/parked?FILTER&PAGING                       Page of domain.Parked
//	POST /api/parked/resume                              Selection -> Changes
//	POST /api/parked/skip                                Selection -> Changes
//	GET  /api/timers?PAGING                              Page of Timer, the earliest first
//	GET  /api/skips?PAGING                               Page of Skipped
//	GET  /api/aggregates/{context}/{name}?tenant=&PAGING Page of Changed, the latest first
//	GET  /api/aggregates/{context}/{name}/{id}           Aggregate
//	GET  /api/aggregates/{context}/{name}/{id}/history   Page of Record, the oldest first; takes PAGING, order=desc and version
//	GET  /api/aggregates/{context}/{name}/{id}/caused    Tree; takes one of requestId, commandId and version
//	GET  /api/caused?correlationId=&since=               Tree
//	GET  /api/projections                                Page of domain.ProjectionStatus
//	GET  /api/projections/{context}/{name}/rows          Page of Row; see [Client.Rows]
//	POST /api/projections/{context}/{name}/rebuild       domain.ProjectionStatus
//	GET  /api/builds                                     Builds
//	GET  /api/declarations                               what the store remembers of its builds
//	POST /api/declarations/retire?sort=&name=            Thing; likewise revive, and ignore for a field
//	POST /api/erase                                      domain.ErasureRequest -> domain.ErasureStatus
//	GET  /api/erasure?aggregate=&id=&tenant=             domain.ErasureStatus
//	GET  /api/erasures?PAGING                            Page of domain.ErasureStatus
//	GET  /api/backup                                     a gzipped tar archive of the embedded store
//	POST /api/import                                     a list of domain.Entry -> domain.Imported
//
// PAGING is limit (100 by default, at most 1,000) and after, which is the next of
// the page before. FILTER is any of subscription, code, aggregate ("context/name"),
// tenant, id and search. The routes of an aggregate take tenant too. Both routes of a tree
// take after, and within, a duration such as "10m": see [Cause].
//
// Times are in RFC 3339, and durations are in seconds. A list is never null. An error is a problem document, as on
// the public port, and its detail names the cause. Credentials go in "Authorization: Bearer".
package admin

// Package feed is the passive core of one consumer's read of a service's published events.
//
// A [Selection] says which commits and events are for the consumer. A [Reader] turns reads of the logs into
// those events, in the order of package merge, each with the cursor that resumes just after it. The
// node's shell is package feeds, and the simulation is another.
package feed

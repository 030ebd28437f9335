// Package live runs watches. A watch is an ordinary read that is run again when what it reads may have changed.
//
// Watchers of the same thing share a topic, which has one read under way at a time. Each read sees all that was
// stored before it began, so a watcher never goes back in time. A topic is read only while one of its watchers is
// waiting, and its value is handed over and not kept. So a slow watcher gets the latest value, and costs nothing meanwhile.
//
// Before a read asks the store, it registers the keys that it depends on. Whichever node writes them publishes a
// [Change], which is routed to topics by key. Changes are only hints, and may be lost. What makes a watch reliable
// is that each [Source] has a head in the store, which each write replaces. Changes lead from head to head, and the
// node polls the stored heads. If the changes do not account for one, all topics of that source are read again.
//
//	index.go      which topics a change or a poll wakes; it is passive
//	spans.go      the interval tree with which it finds the ranges that hold a key
//	hub.go        topics, and the reads that they are due
//	watcher.go    one watcher's side of a topic
//	follow.go     polling the store, and taking in the changes of this node and its peers
//	publisher.go  the changes of this node, for those who follow them
//	store.go      what a read depends on, and what a write changes
package live

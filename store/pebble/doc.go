// Package pebble is troupe's default store: a directory on local disk, which
// needs no server. One process can open it, and all nodes of that process can
// share it. A node opens one by itself, so [Open] is for sharing a store, choosing
// its partition count, or calling [Store.Backup].
//
// Once a write to the disk has failed, all calls fail with [store.ErrUnavailable]
// until the store is opened again, which loses nothing that was acknowledged.
// Damage either stops [Open], or fails the reads that meet it with [store.ErrDamaged].
package pebble

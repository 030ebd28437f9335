// Package pebble is troupe's default store: a directory on local disk, which needs no server. Only one process can
// open it, but all nodes of that process can share it. A node opens one by itself, so [Open] is only needed to
// share a store, to choose its partition count, or to call [Store.Backup].
//
// Once a write to the disk has failed, all calls fail with [store.ErrUnavailable] until the store is opened again.
// Nothing that was acknowledged is lost. Damaged data either makes [Open] fail, or makes the reads that need it
// fail with [store.ErrDamaged].
package pebble

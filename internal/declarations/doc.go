// Package declarations is what a store knows of the builds that have run on it.
//
//	Set      what one build declares, under the names in its code
//	Ledger   all that any accepted build has declared, under the names in the store
//	Binding  a set together with a ledger that has accepted it, which is what a running node asks
//
// [Ledger.Admit] decides whether a new set is safe. Only stored.go does I/O.
//
// # Invariants
//
//   - A thing's stored name never changes, and none of its names is ever given to another.
//   - A set that was accepted once is accepted again, whatever came after it.
//   - An event's shape in the ledger covers all that any accepted build can have written.
//   - Each write of the ledger changes its revision's cell, which every save of progress checks.
package declarations

// Package format has only tests. They hold each build to the stores that each
// release wrote, as docs/format.md describes them.
//
// The samples in testdata were made by real nodes, and are never made again: a test
// that fails on one shows a change that would break users' stores. A new format gets
// its own, from
//
//	go test ./cmd/troupe/internal/format -run TestMakeSamples -make-samples
//
// The package is here so that it can run the command line's own verify.
package format

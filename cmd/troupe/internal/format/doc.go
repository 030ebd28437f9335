// Package format has only tests. They check that this build can read the stores that each release wrote, as
// docs/format.md describes them.
//
// The samples in testdata were made by real nodes, and are never regenerated: a test that fails on one reveals a
// change that would break users' stores. To make the samples for a new format, run:
//
//	go test ./cmd/troupe/internal/format -run TestMakeSamples -make-samples
//
// The package is here so that it can run the command line's own verify.
package format

// Package storetest checks an implementation of [store.Store] against the rules
// written on that interface. Call [Run] from a test, under the race detector.
//
// The checks cover conflicts between writers, order, paging, exact bytes, cells, erasure
// and closing, and compare random histories with a plain model. Those of durability
// need the optional functions of a [Subject], so give all that your store allows.
package storetest

import (
	"testing"

	"github.com/troupe/troupe/store"
)

// Subject is a store under test, with functions that restart it or inject faults. The functions are optional: a
// check that needs a missing one is skipped.
type Subject struct {
	Store store.Store
	// Reopen opens the same data again. The suite closes the store first.
	Reopen func() store.Store
	// Crash opens what would be left if the power failed now. The suite closes
	// the former store afterwards.
	Crash func() store.Store
	// HoldSync blocks the next write's sync until release is called. The channel held is closed once that write is
	// waiting.
	HoldSync func() (held <-chan struct{}, release func())
}

// Open creates an empty store with the given number of partitions. The suite calls it a hundred times or more, and
// closes each store that it gets.
type Open func(t *testing.T, partitions int) Subject

// Run checks every rule, each in a subtest on a store of its own.
func Run(t *testing.T, open Open) {
	t.Helper()
	for _, rule := range []struct {
		name  string
		check func(*fixture)
	}{
		{"a new store is empty", newStoreIsEmpty},
		{"appends make a gapless log", appendsMakeGaplessLog},
		{"a base that is not in the log conflicts", foreignBaseConflicts},
		{"an append at the end conflicts with any later record", laterRecordConflictsAtEnd},
		{"an aggregate that should be absent conflicts with any of its records", presentAggregateConflicts},
		{"a later record of a touched aggregate conflicts", laterRecordConflicts},
		{"a conflict is found far behind the head", conflictIsFoundFarBehindTheHead},
		{"an append goes past other aggregates", appendGoesPastOthers},
		{"an append without records only checks", emptyAppendOnlyChecks},
		{"one conflict does not fail the other appends", conflictSparesOthers},
		{"atomic appends are stored all or none", atomicAppendsAreAllOrNone},
		{"no read shows a part of an atomic call", atomicAppendsAppearTogether},
		{"of concurrent appends on one base, one wins", competingAppendsNeverBothWin},
		{"concurrent appends to other aggregates all win", disjointAppendsAllWin},
		{"a wrong partition fails the call", wrongPartitionFails},
		{"numbers follow real time across partitions", numbersFollowRealTime},
		{"a copy keeps its tokens and numbers", copyKeepsTokensAndNumbers},
		{"heads and tails are as of one moment", logsAreReadAtOneMoment},
		{"a tail says where it starts", tailSaysWhereItStarts},
		{"each span has its own bounds", spansHaveTheirOwnBounds},
		{"reads page by count", readsPageByCount},
		{"reads page by bytes", readsPageByBytes},
		{"request ids are found wherever they are", requestIDsAreFound},
		{"a snapshot stands in for records of its shape", snapshotStandsIn},
		{"records come back byte for byte", recordsComeBackExactly},
		{"similar names are distinct", similarNamesAreDistinct},
		{"arguments and results belong to the caller", slicesBelongToCaller},
		{"cells change by compare-and-swap", cellsCompareAndSwap},
		{"a swap may replace any revision", swapReplacesAnyRevision},
		{"cells are read by key", cellsAreReadByKey},
		{"a swap is all or none", swapIsAllOrNone},
		{"swaps of one call run one after another", swapsRunInTurn},
		{"a swap may require cells to be unchanged", swapChecksUnchanged},
		{"of two swaps that check each other's cells, one wins", crossedSwapsNeverBothWin},
		{"a swap needs the records that it rests on", swapRestsOnMarks},
		{"a swap that only checks does not sync", checkDoesNotSync},
		{"each range has its own bounds", rangesHaveTheirOwnBounds},
		{"cells are listed in byte order", cellsAreListedInOrder},
		{"a range has two bounds and a direction", rangesGoBothWays},
		{"a descending range pages by bytes", descendingRangesPage},
		{"concurrent swaps lose no update", swapsLoseNoUpdate},
		{"an erasure replaces content and nothing else", erasureReplacesContent},
		{"erased content may grow and shrink", erasedContentMayGrowAndShrink},
		{"an erasure removes the snapshot", erasureRemovesSnapshot},
		{"an erasure is all or none", erasureIsAllOrNone},
		{"erasures of one call run one after another", erasuresRunInTurn},
		{"a malformed erasure fails the call", malformedErasureFails},
		{"a copy keeps the mark of an erasure", copyKeepsErased},
		{"concurrent erasures lose no update", erasuresLoseNoUpdate},
		{"no read shows an unsynced erasure", unsyncedErasureIsHidden},
		{"an erasure survives restarts", erasureSurvivesRestarts},
		{"a closed store is unavailable", closedStoreIsUnavailable},
		{"close waits for a call in progress", closeWaitsForCalls},
		{"no read shows an unsynced append", unsyncedAppendIsHidden},
		{"no read shows an unsynced swap", unsyncedSwapIsHidden},
		{"all survives a reopening", survivesReopening},
		{"all that was acknowledged survives a crash", survivesCrash},
	} {
		t.Run(rule.name, func(t *testing.T) {
			f := newFixture(t, t, open)
			defer f.close()
			rule.check(f)
		})
	}
	t.Run("each store has an id of its own", func(t *testing.T) { idsDiffer(t, open) })
	t.Run("any history agrees with a plain model", func(t *testing.T) { agreesWithModel(t, open) })
}

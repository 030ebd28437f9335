package domain

import "time"

// ErasureAction is what an erasure does.
type ErasureAction string

// The values of ErasureAction.
const (
	// ActionForget removes an aggregate's personal values, and keeps the rest of its history.
	ActionForget ErasureAction = "forget"
	// ActionDelete removes all of an aggregate but its positions and request ids.
	ActionDelete ErasureAction = "delete"
	// ActionDeleteTenant deletes all aggregates, rows and timers of a tenant, and closes it for good.
	ActionDeleteTenant ErasureAction = "delete-tenant"
)

// ErasureRequest asks for an erasure. It holds no more than ids, so it can be kept, and applied again after a restore.
type ErasureRequest struct {
	Action ErasureAction `json:"action"`
	// Ref is the aggregate. For [ActionDeleteTenant] it has only a tenant.
	Ref Ref `json:"ref"`
	// RequestID, if set, is that of the aggregate's command. A repeat under it forgets nothing that has come since.
	RequestID string `json:"requestId,omitzero"`
}

// ErasureStage is how far an erasure has come.
type ErasureStage string

// The stages, in their order. Only a tenant has the first four.
const (
	// StageClosing: the nodes begin to refuse the commands of the tenant's clients.
	StageClosing ErasureStage = "closing"
	// StageDraining: its sagas finish what they have begun.
	StageDraining ErasureStage = "draining"
	// StageSealing: the nodes begin to refuse the calls of sagas too.
	StageSealing ErasureStage = "sealing"
	// StageDeleting: each of its aggregates gets the command that deletes it.
	StageDeleting ErasureStage = "deleting"

	// StageSagas: sagas and timers have yet to handle the earlier commits.
	StageSagas ErasureStage = "sagas"
	// StageScrubbing: records, snapshots and cells are being replaced.
	StageScrubbing ErasureStage = "scrubbing"
	// StageProjections: projections have yet to handle the erasure, or still have older rows.
	StageProjections ErasureStage = "projections"
	// StageNodes: nodes have yet to drop what they hold in memory.
	StageNodes ErasureStage = "nodes"
	// StageChecking: all is read once more, to see that nothing is left.
	StageChecking ErasureStage = "checking"
	// StagePurging: the store is removing the old values from its files.
	StagePurging ErasureStage = "purging"
	// StageComplete: the values are gone.
	StageComplete ErasureStage = "complete"
)

// ErasureStatus describes the latest erasure of an aggregate or a tenant.
type ErasureStatus struct {
	ErasureRequest
	// Version is that of the aggregate's commit.
	Version int64        `json:"version,omitzero"`
	Stage   ErasureStage `json:"stage"`
	// A stage that reads records has passed Done of Total: the aggregate's commits or, for a tenant, the records of all logs.
	Done  uint64 `json:"done,omitzero"`
	Total uint64 `json:"total,omitzero"`
	// WaitsFor lists what holds the stage up.
	WaitsFor  []ErasureWait `json:"waitsFor,omitempty"`
	Requested time.Time     `json:"requested"`
	Completed time.Time     `json:"completed,omitzero"`
}

// ErasureWait is something that an erasure waits for.
type ErasureWait struct {
	// Kind is "saga", "timers", "projection", "node" or "aggregate".
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Why goes on after the name, as in "has parked version 3 of shop.order/(0)/17".
	Why string `json:"why"`
}

// String returns a clause such as "saga shop/payouts has parked version 3 of shop.order/(0)/17".
func (w ErasureWait) String() string { return w.Kind + " " + w.Name + " " + w.Why }

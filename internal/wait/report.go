package wait

import (
	"cmp"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
)

// Report says that a command reached a hop or, with an error, ended there.
type Report struct {
	domain.Result
	Err *domain.Error
	// Projected says that the hop's subscription is a projection, and no saga.
	Projected bool
}

// ReportOf describes the outcome of a command.
func ReportOf(cmd *partition.Command, outcome partition.Outcome) Report {
	report := Report{Err: outcome.Err, Result: domain.Result{
		Ref: cmd.Ref, Command: cmd.Name, CommandID: cmd.ID, RequestID: cmd.RequestID, CorrelationID: cmd.ID,
		Version: outcome.Version, Duplicate: outcome.Duplicate,
		Hop: domain.Committed(cmd.Ref.Kind.Context),
	}}
	if cmd.Origin != nil {
		report.CorrelationID = cmp.Or(cmd.Origin.CorrelationID, cmd.ID)
	}
	if outcome.Err != nil && outcome.Err.Is(domain.ErrWaitTimeout) {
		report.Hop.Stage = domain.StageAccepted
	}
	return report
}

// Unpack returns the report as Go callers get it.
func (r Report) Unpack() (domain.Result, error) {
	if r.Err != nil {
		return r.Result, r.Err
	}
	return r.Result, nil
}

// at returns the report for one of its command's own hops.
func (r Report) at(hop domain.Hop) Report {
	r.Hop, r.Hop.Context = hop, r.Ref.Kind.Context
	return r
}

package erasure

import (
	"cmp"
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/erasure/core"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// Erase begins an erasure, and returns once that is stored. Origin says who asks, and may be nil.
func (s *Scrubber) Erase(ctx context.Context, request domain.ErasureRequest, origin *domain.Origin) (domain.ErasureStatus, error) {
	if err := message.CheckErasure(&request); err != nil {
		return domain.ErasureStatus{}, err
	}
	if request.Action == domain.ActionDeleteTenant {
		if err := Enable(ctx, s.config.Store, s.config.Catalog.Binding(), time.Now()); err != nil {
			return domain.ErasureStatus{}, err
		}
		return s.begin(ctx, progress.Notice{Subject: progress.TenantOf(request.Ref), Deleted: true, Time: time.Now().UnixMilli()})
	}
	outcome := s.send(ctx, request, origin)
	if outcome.Err != nil {
		return domain.ErasureStatus{}, outcome.Err
	}
	return s.status(ctx, request.Ref, max(outcome.Position, 1)-1)
}

// Status describes the latest erasure of an aggregate or, if the ref has no id, of a tenant.
func (s *Scrubber) Status(ctx context.Context, ref domain.Ref) (domain.ErasureStatus, error) {
	if err := message.CheckSubject(&ref); err != nil {
		return domain.ErasureStatus{}, err
	}
	return s.status(ctx, ref, 0)
}

// status looks in the log too, beyond a position, so that it never shows an earlier erasure as complete in place of one that has just been committed.
func (s *Scrubber) status(ctx context.Context, shown domain.Ref, after uint64) (none domain.ErasureStatus, _ error) {
	ref := s.config.Catalog.Binding().StoredRef(shown)
	subject := progress.Subject(ref)
	cells, err := s.config.Store.Get(ctx, []string{core.JobKey(subject), core.JobKey(progress.TenantOf(ref))})
	if err != nil {
		return none, err
	}
	job, _ := core.DecodeJob(cells[0]) // an unreadable one begins again
	latest := job.Notice
	if !subject.IsTenant() && !job.Deleted {
		if tenant, _ := core.DecodeJob(cells[1]); tenant.Stage != "" && job.Stage == "" {
			return s.show(ctx, tenant)
		}
		query := store.Query{Partition: store.PartitionOf(ref, s.config.Store.Info().Partitions), Ref: ref, After: max(after, job.Position), Limit: page}
		for record, err := range store.Records(ctx, s.config.Store, query) {
			if err != nil {
				return none, err
			}
			if notice, is := progress.NoticeOf(record); is {
				latest = notice
			}
		}
	}
	switch {
	case latest != job.Notice:
		return s.begin(ctx, latest)
	case job.Stage == "":
		return none, domain.ErrNotFound.Withf("there is no erasure of %.200q", cmp.Or(shown.ID, shown.Tenant))
	}
	return s.show(ctx, job)
}

func (s *Scrubber) begin(ctx context.Context, notice progress.Notice) (domain.ErasureStatus, error) {
	ledger, err := s.ledger(ctx)
	if err != nil {
		return domain.ErasureStatus{}, err
	}
	job, err := core.Begin(ctx, s.config.Store, notice, ledger, newStamp())
	return s.describe(job, ledger), err
}

func (s *Scrubber) show(ctx context.Context, job core.Job) (domain.ErasureStatus, error) {
	ledger, err := s.ledger(ctx)
	if err != nil {
		return domain.ErasureStatus{}, err
	}
	return s.describe(job, ledger), nil
}

// ledger returns the stored one, so that a mark counts from the moment that it is stored.
func (s *Scrubber) ledger(ctx context.Context) (*declarations.Ledger, error) {
	binding := s.config.Catalog.Binding()
	if current, err := binding.IsCurrent(ctx, s.config.Store); err != nil || current {
		return binding.Ledger, err
	}
	return declarations.Read(ctx, s.config.Store)
}

func (s *Scrubber) describe(job core.Job, ledger *declarations.Ledger) domain.ErasureStatus {
	job = job.Under(job.Notice, ledger)
	status := job.Status()
	status.Ref = s.config.Catalog.Binding().ShownRef(status.Ref)
	return status
}

package aggregate

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
)

// shutsOut reports whether a command may no longer run, since its tenant is being deleted or has been.
func (t *Type) shutsOut(cmd *message.Command) bool {
	switch closure := t.catalog.Binding().Ledger.Tenants[cmd.Ref.Tenant]; {
	case closure == 0, cmd.Name == model.DeleteCommand:
		return false
	case closure == declarations.Closed:
		return !cmd.IsCall() || isFiring(cmd.Name)
	}
	return true
}

// errTenantDeleted is the answer to such a command. It is final without being stored, since no tenant is opened again.
func errTenantDeleted() *domain.Error { return domain.ErrDeleted.Withf("the tenant is deleted") }

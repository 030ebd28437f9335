package operations

import (
	"context"

	"github.com/troupe/troupe/domain"
)

// Import implements [admin.Operations].
func (n *Node) Import(ctx context.Context, batch []domain.Entry) (domain.Imported, error) {
	return n.config.Host.Import(ctx, batch)
}

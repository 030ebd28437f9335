package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
)

// findTenants deals with aggregates that were named without --tenant, and are parked only outside the default tenant.
// If infer is set, one that is parked in a single tenant gets that. Any other is an error that names its tenants.
func findTenants(ctx context.Context, client *admin.Client, chosen *admin.Selection, infer bool) error {
	if chosen.Tenant != "" || len(chosen.Refs) == 0 {
		return nil
	}
	tenants := map[string][]string{}
	for paging := (admin.Paging{Limit: admin.MaxPage}); ; {
		page, err := client.Parked(ctx, chosen.Filter, paging)
		if err != nil {
			return err
		}
		for _, p := range page.Items {
			if !slices.Contains(tenants[p.Ref.ID], p.Ref.Tenant) {
				tenants[p.Ref.ID] = append(tenants[p.Ref.ID], p.Ref.Tenant)
			}
		}
		if page.Next == "" || page.Next == paging.After {
			break
		}
		paging.After = page.Next
	}
	for i, ref := range chosen.Refs {
		switch in := tenants[ref.ID]; {
		case len(in) == 0 || slices.Contains(in, domain.DefaultTenant):
		case len(in) == 1 && infer:
			chosen.Refs[i].Tenant = in[0]
		default:
			slices.Sort(in)
			return fmt.Errorf("nothing was done: %s is parked in %s, and not in the default tenant; add --tenant", named(ref), strings.Join(in, " and "))
		}
	}
	return nil
}

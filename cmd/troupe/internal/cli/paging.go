package cli

import (
	"errors"

	"github.com/troupe/troupe/remote/admin"
)

// limit holds the flag that limits the length of a listing.
type limit struct {
	Limit uint `placeholder:"N" help:"List no more than this. By default all are listed."`
}

// listPages lists items page by page, so that it needs only constant memory.
func listPages[T any](t *terminal, most limit, fetch func(admin.Paging) (admin.Page[T], error), show func([]T)) error {
	var paging admin.Paging
	for listed := uint(0); t.Err() == nil; {
		if paging.Limit = admin.MaxPage; most.Limit > 0 {
			paging.Limit = int(min(most.Limit-listed, admin.MaxPage))
		}
		page, err := fetch(paging)
		if err != nil {
			return err
		}
		if listed += uint(len(page.Items)); len(page.Items) > 0 || listed == 0 && page.Next == "" {
			show(page.Items)
		}
		switch {
		case page.Next == "":
			return nil
		case page.Next == paging.After:
			return errors.New("the service answers with the same page again")
		case most.Limit > 0 && listed >= most.Limit:
			t.Notef("There may be more than these %d.", listed)
			return nil
		}
		paging.After = page.Next
	}
	return nil
}

package client

import (
	"context"
	"iter"
	"net/url"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/remote/wire"
)

// Watch yields the row under a key, or nil while there is none, in the way of [WatchState].
func (r RowReader[R]) Watch(ctx context.Context, key string) iter.Seq2[*R, error] {
	return wire.Rows[R](r.client.watch(ctx, r.tenant, r.path()+"/"+url.PathEscape(key), r.check(query.Read{})))
}

// WatchList yields the page that [RowReader.List] returns, in the way of [WatchState].
func (r RowReader[R]) WatchList(ctx context.Context, keys domain.Range) iter.Seq2[domain.Page[R], error] {
	return r.watchPage(ctx, keys.Spec())
}

// WatchQuery yields the page that [RowReader.Find] returns, in the way of [WatchState].
func (r RowReader[R]) WatchQuery(ctx context.Context, q domain.Query[R]) iter.Seq2[domain.Page[R], error] {
	return r.watchPage(ctx, q.Spec())
}

func (r RowReader[R]) watchPage(ctx context.Context, read query.Read) iter.Seq2[domain.Page[R], error] {
	return wire.Pages[R](r.client.watch(ctx, r.tenant, r.path()+"?"+wire.FormatRead(read), r.check(read)))
}

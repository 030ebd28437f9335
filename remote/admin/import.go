package admin

import (
	"context"
	"errors"
	"iter"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/importer"
)

// maxBatch leaves room for the largest batch that a client sends, with escapes.
const maxBatch = 8 << 20

// Import is troupe's Node.Import, through the port.
func (c *Client) Import(ctx context.Context, entries iter.Seq2[domain.Entry, error]) (domain.Imported, error) {
	return importer.Run(ctx, entries, c.importBatch)
}

func (c *Client) importBatch(ctx context.Context, batch []domain.Entry) (domain.Imported, error) {
	for i := range batch {
		batch[i].Time = batch[i].Time.UTC() // RFC 3339 cannot hold every offset
	}
	body, err := json.Marshal(batch)
	if err != nil {
		return domain.Imported{}, err
	}
	counts, err := ask[domain.Imported](ctx, c, http.MethodPost, "/api/import", body)
	if refusal, ok := errors.AsType[*domain.Error](err); ok && refusal.Is(domain.ErrMalformed) {
		var unreadable error
		if counts, unreadable = domain.Details[domain.Imported](refusal); unreadable != nil {
			return counts, unreadable
		}
	}
	return counts, err
}

func (x *exchange) importBatch() (any, error) {
	if err := x.query(); err != nil {
		return nil, err
	}
	var batch []domain.Entry
	if err := json.UnmarshalRead(http.MaxBytesReader(x.w, x.r.Body, maxBatch), &batch, json.RejectUnknownMembers(true)); err != nil {
		return nil, domain.ErrRequestMalformed.Withf("the body is no list of entries: %.300v", err)
	}
	counts, err := x.Operations.Import(x.ctx, batch)
	x.audit("import", err, "stored", counts.Stored, "duplicates", counts.Duplicates)
	if refusal, ok := errors.AsType[*domain.Error](err); ok && refusal.Is(domain.ErrMalformed) {
		err = refusal.WithDetails(counts)
	}
	return counts, err
}

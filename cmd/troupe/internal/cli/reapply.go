package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/troupe/troupe/cmd/troupe/internal/jsonl"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
)

type reapplyCommand struct {
	File string `arg:"" help:"What \"troupe erasures --json\" has written, or - for standard input."`
	eraseFlags
}

func (*reapplyCommand) Help() string {
	return `Run it after a restore, before clients are let in. An erasure that the store has already is not repeated.

Example:

	troupe reapply erasures.jsonl --wait`
}

func (c *reapplyCommand) Validate() error {
	if c.File == "-" && !c.Yes {
		return errors.New("with the list on standard input, give --yes")
	}
	return nil
}

func (c *reapplyCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	file, _, err := t.open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	input, release := interruptible(ctx, file)
	defer release()
	requests, err := readErasures(input)
	if err != nil {
		return fmt.Errorf("%w. Nothing was erased", err)
	}
	tenants := len(slices.DeleteFunc(slices.Clone(requests), func(r domain.ErasureRequest) bool { return r.Action != domain.ActionDeleteTenant }))
	if err := c.confirm(ctx, t, "erase", "This erases aggregates: %d, and whole tenants: %d.", len(requests)-tenants, tenants); err != nil {
		return err
	}
	begun, err := reapply(ctx, t, client, requests)
	for i := 0; i < len(begun) && err == nil && c.Wait; i++ {
		_, err = await(ctx, t, client, begun[i])
	}
	if err == nil {
		needless := len(requests) - len(begun)
		t.show(map[string]int{"applied": len(begun), "absent": needless}, "Applied: %d. Not in this store: %d.", len(begun), needless)
	}
	return err
}

func reapply(ctx context.Context, t *terminal, client *admin.Client, requests []domain.ErasureRequest) (begun []domain.ErasureStatus, _ error) {
	defer t.EndProgress()
	for i, request := range requests {
		t.Progress("erasing", int64(i), int64(len(requests)))
		switch status, err := client.Erase(ctx, request); {
		case err == nil:
			begun = append(begun, status)
		case !errors.Is(err, domain.ErrNotFound) && !errors.Is(err, domain.ErrDeleted):
			return nil, fmt.Errorf("%s: %w. It is safe to apply the whole list again", subjectOf(request.Ref), err)
		}
	}
	return begun, nil
}

// readErasures reads the whole list first, so that a bad line erases nothing.
func readErasures(input io.Reader) (requests []domain.ErasureRequest, _ error) {
	for line, err := range jsonl.Lines(input) {
		if err != nil {
			return nil, err
		}
		var status domain.ErasureStatus
		if err = line.Decode(&status); err == nil { // it refuses a misspelt tenant, which must not mean the default one
			err = message.CheckErasure(&status.ErasureRequest)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d is no erasure: %w", line.Number, err)
		}
		requests = append(requests, status.ErasureRequest)
	}
	return requests, nil
}

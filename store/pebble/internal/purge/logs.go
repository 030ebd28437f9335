package purge

import (
	"cmp"
	"context"
	"math"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/record"
)

// spareKey is one that the store never sets. Deleting it gives a flush something to write.
const spareKey = "d"

// manifest has Pebble start a new manifest.
//
// There is no call for that. With no size to reach, Pebble does it once the manifest has more
// edits than the database has tables. So enough flushes will do, and adding to Pebble's count of
// the edits makes one enough.
type manifest struct {
	path  atomic.Pointer[string]
	edits atomic.Pointer[record.RotationHelper] // set for the next flush to add to
}

func (m *manifest) configure(options *pebble.Options) {
	options.MaxManifestFileSize = 1
	options.EventListener.ManifestCreated = func(info pebble.ManifestCreateInfo) {
		if info.Err == nil {
			m.path.Store(&info.Path)
		}
	}
	options.EventListener.FlushBegin = func(pebble.FlushInfo) { // Pebble holds the lock that guards the count
		if edits := m.edits.Swap(nil); edits != nil {
			edits.AddRecord(math.MaxInt32)
		}
	}
}

// editCount finds the count among Pebble's private fields, or returns nil if this release has it elsewhere.
func editCount(db *pebble.DB) *record.RotationHelper {
	field := reflect.ValueOf(db)
	for _, name := range [...]string{"mu", "versions", "rotationHelper"} {
		if field = reflect.Indirect(field); field.Kind() != reflect.Struct {
			return nil
		}
		field = field.FieldByName(name)
	}
	if !field.IsValid() || field.Type() != reflect.TypeFor[record.RotationHelper]() {
		return nil
	}
	return (*record.RotationHelper)(field.Addr().UnsafePointer())
}

// replaceLogs returns the paths of all WALs and manifests that there were, once Pebble needs none of them.
func (p *Purger) replaceLogs(ctx context.Context, db *pebble.DB) ([]string, error) {
	logs, err := p.Files.RetireLogs()
	for replaced := false; err == nil && !replaced; err = cmp.Or(err, p.Failure.Err()) {
		p.manifest.edits.Store(editCount(db))
		err = cmp.Or(db.Delete([]byte(spareKey), pebble.NoSync), flush(ctx, db))
		current := p.manifest.path.Load()
		replaced = current != nil && !slices.Contains(logs, *current)
	}
	return logs, err
}

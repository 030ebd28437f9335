package residue

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/block"
)

// decode visits a file's content in each form in which a text may show.
func decode(name string, content []byte, visit func([]byte)) error {
	visit(content)
	switch filepath.Ext(name) {
	case ".sst":
		return cmp.Or(blocks(content, visit), keys(content, visit))
	case ".blob":
		return blocks(content, visit)
	}
	// In a log or a manifest, a header of one of these sizes cuts into the records every 32 KiB.
	for _, header := range [...]int{7, 11, 19} {
		var joined []byte
		for chunk := range slices.Chunk(content, 32<<10) {
			joined = append(joined, chunk[min(header, len(chunk)):]...)
		}
		visit(joined)
	}
	return nil
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// blocks visits each block of a table or blob file, decompressed. A block ends with its kind of
// compression and a checksum, so it can be found without the index that an unfinished file lacks.
func blocks(content []byte, visit func([]byte)) error {
	const checksumSize, checksumMask = 4, 0xa282ead8
	start, crc := 0, ^uint32(0)
	for at := 0; at+checksumSize < len(content); at++ {
		crc = castagnoli[byte(crc)^content[at]] ^ crc>>8
		if bits.RotateLeft32(^crc, 17)+checksumMask != binary.LittleEndian.Uint32(content[at+1:]) {
			continue
		}
		compression, compressed := block.CompressionIndicator(content[at]), content[start:at]
		size, err := block.DecompressedLen(compression, compressed)
		if err != nil {
			return err
		}
		plain := make([]byte, size)
		if err := block.DecompressInto(compression, compressed, plain); err != nil {
			return err
		}
		visit(plain)
		at += checksumSize
		start, crc = at+1, ^uint32(0)
	}
	return nil
}

// keys visits each key of a finished table. In its blocks, keys share their prefixes.
func keys(content []byte, visit func([]byte)) error {
	table, err := sstable.NewMemReader(content, sstable.ReaderOptions{})
	if err != nil {
		return nil //nolint:nilerr // it has no footer yet
	}
	defer table.Close()
	iter, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.DebugHandlesBlobContext)
	if err != nil {
		return err
	}
	for entry := iter.First(); entry != nil; entry = iter.Next() {
		visit(entry.K.UserKey)
	}
	return iter.Close()
}

package feed

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Consumers keep cursors for ever, so the text is part of the format.
func TestCursorKeepsItsText(t *testing.T) {
	heads := []store.Head{{Position: 300, Token: 7}, {Position: 5, Token: 8}, {}}
	c := cursor{positions: []uint64{300, 5, 0}, digest: Digest(heads), resume: 2, partition: 1}
	assert.Equal(t, domain.FeedCursor("AcurjjuusP-ZAgEArAIFAF9MKdY"), c.text())
	parsed, refusal := parseCursor(c.text(), 3)
	require.Nil(t, refusal)
	assert.Equal(t, c, parsed)
}

func TestCursorFitsAHeader(t *testing.T) {
	for _, test := range []struct {
		partitions, most int
		spread           uint64
	}{{64, 200, 10_000}, {64, 460, 1 << 34}, {store.MaxPartitions, 28 << 10, 1 << 34}} {
		c := cursor{positions: slices.Repeat([]uint64{1<<30 + test.spread}, test.partitions)}
		c.positions[0] = 1 << 30
		assert.LessOrEqual(t, len(c.text()), test.most)
		parsed, refusal := parseCursor(c.text(), test.partitions)
		require.Nil(t, refusal)
		assert.Equal(t, c, parsed)
	}
}

func TestChangedCursorIsRefused(t *testing.T) {
	text := (&cursor{positions: []uint64{1, 2, 3}, digest: 9}).text()
	for i := range text {
		for _, changed := range []domain.FeedCursor{text[:i] + "~" + text[i+1:], text[:i] + text[i+1:], text[:i] + "A" + text[i:], text[:i]} {
			_, refusal := parseCursor(changed, 3)
			assert.ErrorIs(t, refusal, domain.ErrQueryInvalid, changed)
		}
	}
}

// FuzzCursor also gives its input a valid checksum, which mutation would never find.
func FuzzCursor(f *testing.F) {
	for _, c := range []cursor{{positions: []uint64{0, 0}}, {positions: []uint64{9, 1 << 40}, digest: 5, resume: 3, partition: 1}} {
		data, _ := cursorText.DecodeString(string(c.text()))
		f.Add(data[:len(data)-checksumSize])
		f.Add([]byte(c.text()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		sealed := cursorText.EncodeToString(binary.LittleEndian.AppendUint32(slices.Clip(data), uint32(xxh3.Hash(data))))
		for _, text := range []string{string(data), sealed} {
			c, refusal := parseCursor(domain.FeedCursor(text), 2)
			if refusal != nil {
				require.True(t, refusal.Is(domain.ErrQueryInvalid) || refusal.Is(domain.ErrCursorLost), refusal)
				continue
			}
			again, refusal := parseCursor(c.text(), 2)
			require.Nil(t, refusal)
			require.Equal(t, c, again)
			reader := Reader{selection: new(Selection), at: c}
			for _, span := range reader.Read().Spans {
				require.LessOrEqual(t, span.After, uint64(maxPosition))
			}
		}
	})
}

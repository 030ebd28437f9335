package channel

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneByteReadMakesALineSent(t *testing.T) {
	t.Parallel()
	box := newOutbox()
	box.put([]byte("whole\n"))
	begun, waiting, last := box.put([]byte("begun\n")), box.put([]byte("waiting\n")), box.put([]byte("last\n"))
	_, err := io.ReadFull(box, make([]byte, begun))
	require.NoError(t, err)
	assert.False(t, box.touched(begun))
	_, err = io.ReadFull(box, make([]byte, 1))
	require.NoError(t, err)
	assert.True(t, box.touched(begun))
	assert.False(t, box.withdraw(begun))
	assert.True(t, box.withdraw(waiting))

	rest := make([]byte, last-begun-1)
	_, err = io.ReadFull(box, rest)
	require.NoError(t, err)
	assert.Equal(t, "egun\n       \n", string(rest))

	require.NoError(t, box.Close())
	_, err = box.Read(rest)
	require.ErrorIs(t, err, io.EOF)
	assert.True(t, box.withdraw(last))
}

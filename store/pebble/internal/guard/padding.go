package guard

import "github.com/cockroachdb/pebble/v2/vfs"

// padding is how far a WAL is filled with zeros ahead of its writes.
const padding = 128 << 10

// paddedWAL is a WAL that seldom has to grow. Syncing a file that has grown also writes
// its new size, which takes 50% longer. Pebble avoids that by reusing WALs, but only once
// it has written tens of megabytes since its start. It reads trailing zeros as a WAL's end.
type paddedWAL struct {
	vfs.File
	written, size int64
}

var zeros [padding]byte

// pad closes the file if it fails.
func pad(file vfs.File) (vfs.File, error) {
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &paddedWAL{File: file, size: info.Size()}, nil
}

func (w *paddedWAL) Write(data []byte) (int, error) {
	n, err := w.File.Write(data)
	// Padding does not pay for large writes, which would soon use it up.
	if w.written += int64(n); err == nil && w.written > w.size && n < padding/16 {
		_, err = w.WriteAt(zeros[:], w.written)
		w.size = w.written + padding
	}
	return n, err
}

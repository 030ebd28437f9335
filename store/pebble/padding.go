package pebble

import "github.com/cockroachdb/pebble/v2/vfs"

// padding is how far a log is filled with zeros ahead of its writes.
const padding = 128 << 10

// paddedLog is a log file that seldom has to grow. A sync of one that has grown
// must write its new size too, which takes half as long again. Pebble avoids that
// by reusing logs, but only from tens of megabytes after each start. It reads
// zeros at a log's end as it does what is left there from an earlier use.
type paddedLog struct {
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
	return &paddedLog{File: file, size: info.Size()}, nil
}

func (l *paddedLog) Write(data []byte) (int, error) {
	n, err := l.File.Write(data)
	// Large writes would each outgrow the padding anyway.
	if l.written += int64(n); err == nil && l.written > l.size && n < padding/16 {
		_, err = l.WriteAt(zeros[:], l.written)
		l.size = l.written + padding
	}
	return n, err
}

package gateway_test

import (
	"bufio"
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

// It is not parallel, since it measures the process's memory.
func TestEndlessRequestIsRefusedOnEveryPortInLittleMemory(t *testing.T) {
	b := startBank(t, func(config *troupe.Config) { config.Admin.Address = ":0" })
	admin := port{t, "http://" + b.Nodes[0].Addresses().Admin}
	call := "Wow-Service: sales\r\nWow-Call: " + webtest.Call("c1", "")["Wow-Call"] + "\r\n"
	const chunked = " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n"
	filler := bytes.Repeat([]byte("a"), 4<<10)
	chunk := fmt.Appendf(nil, "%x\r\n%s\r\n", len(filler), strings.Repeat(" ", len(filler)))

	type flood struct {
		port     port
		start    string
		repeated []byte
		status   int
	}
	floods := []flood{
		{b.public, "POST " + addPath + chunked + "\r\n", chunk, 413},
		{b.internal, "POST " + addPath + chunked + call + "\r\n", chunk, 413},
		{b.internal, "POST /wow/internal/signals" + chunked + call + "\r\n", chunk, 413},
		{admin, "POST /api/parked/resume" + chunked + "\r\n", chunk, 400},
	}
	for _, p := range []port{b.public, b.internal, admin} {
		floods = append(floods, flood{p, "GET /", filler, 431}, flood{p, "GET / HTTP/1.1\r\nCookie: ", filler, 431})
	}
	for _, f := range floods {
		before, conn := allocated(), f.port.dial(f.start)
		writing := rig.Go(func() (n int, err error) {
			for err == nil {
				n, err = conn.Write(f.repeated)
			}
			return n, err
		})
		line, err := bufio.NewReader(conn).ReadString('\n')
		assert.Contains(t, line, fmt.Sprintf(" %d ", f.status), "%s: %v", f.start, err)
		assert.Less(t, allocated()-before, uint64(32<<20), f.start)
		_ = conn.Close()
		_, _ = writing() // it ends with the connection
	}
	assert.Zero(t, b.Stored(b.Store))
}

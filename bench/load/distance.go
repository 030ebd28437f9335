package load

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// atDistance gives a function the URL of a proxy to a database, which delays each direction by whole milliseconds.
func atDistance(database string, eachWay time.Duration, use func(location string) error) error {
	if eachWay == 0 {
		return use(database)
	}
	location, err := url.Parse(database)
	if err != nil {
		return err
	}
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), "database", "127.0.0.1:0", location.Host)
	for _, stream := range []string{"upstream", "downstream"} {
		toxic := fmt.Sprintf(`{"type":"latency","stream":%q,"attributes":{"latency":%d}}`, stream, eachWay.Milliseconds())
		if _, err := proxy.Toxics.AddToxicJson(strings.NewReader(toxic)); err != nil {
			return err
		}
	}
	if err := proxy.Start(); err != nil {
		return err
	}
	defer proxy.Stop()
	location.Host = proxy.Listen
	return use(location.String())
}

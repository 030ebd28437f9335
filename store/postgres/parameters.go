package postgres

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// parameters are those of a URL that pgx does not know. It sends them to the server as settings.
type parameters struct {
	left map[string]string
	err  error // the first
}

// withParameters returns a copy of a config without the parameters that are the store's own, which
// go into the options, and without those of libpq that pgx lacks, which it does the work of.
func withParameters(given *pgxpool.Config, options *Options) (*pgxpool.Config, error) {
	config := given.Copy()
	conn := config.ConnConfig
	p := parameters{left: conn.RuntimeParams}
	options.Schema = cmp.Or(options.Schema, p.take("schema"), "troupe")
	options.AssumeDurable = p.boolean("assume_durable", false) || options.AssumeDurable

	if name := p.take("fallback_application_name"); name != "" {
		p.left["application_name"] = cmp.Or(p.left["application_name"], name)
	}
	p.take("sslcompression") // no server has it
	if mode := p.take("gssencmode"); mode != "" && mode != "disable" && mode != "prefer" {
		p.refuse("gssencmode", "can only be disable or prefer; use sslmode")
	}
	for _, name := range [...]string{
		"hostaddr", "load_balance_hosts", "requirepeer", "requiressl", "sslcrl", "sslcrldir",
		"ssl_min_protocol_version", "ssl_max_protocol_version", "gsslib", "gssdelegation",
	} {
		if p.take(name) != "" {
			p.refuse(name, "is one of libpq's that the driver pgx lacks")
		}
	}

	keepAlive := net.KeepAliveConfig{
		Enable: p.boolean("keepalives", true), Count: p.number("keepalives_count"),
		Idle: time.Duration(p.number("keepalives_idle")) * time.Second, Interval: time.Duration(p.number("keepalives_interval")) * time.Second,
	}
	if dial := conn.DialFunc; keepAlive != (net.KeepAliveConfig{Enable: true}) {
		conn.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			link, err := dial(ctx, network, address)
			if tcp, ok := link.(*net.TCPConn); ok && err == nil {
				if err := tcp.SetKeepAliveConfig(keepAlive); err != nil {
					_ = tcp.Close() // the first error is the one to report
					return nil, fmt.Errorf("set the keepalives: %w", err)
				}
			}
			return link, err
		}
	}
	return config, p.err
}

func (p *parameters) take(name string) string {
	defer delete(p.left, name)
	return p.left[name]
}

func (p *parameters) refuse(name, why string) {
	p.err = cmp.Or(p.err, fmt.Errorf("the parameter %s %s", name, why))
}

func (p *parameters) boolean(name string, otherwise bool) bool {
	value, err := strconv.ParseBool(cmp.Or(p.take(name), strconv.FormatBool(otherwise)))
	if err != nil {
		p.refuse(name, "must be true, false, 1 or 0")
	}
	return value
}

// number returns 0 for a parameter that is absent.
func (p *parameters) number(name string) int {
	value, err := strconv.ParseUint(cmp.Or(p.take(name), "0"), 10, 15)
	if err != nil {
		p.refuse(name, "must be a whole number from 0 to 32767")
	}
	return int(value)
}

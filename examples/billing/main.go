// Billing is a service for many tenants, whose customers subscribe, are invoiced each month, and pay
// through an outside provider. It parses no URL and de-duplicates nothing: troupe does both.
//
//	customer.go  signing up with a unique address, monthly renewal, and transfers of credit
//	invoice.go   an invoice waits to be paid and cleared, with dunning, a deadline and refunds
//	series.go    gapless invoice numbers
//	collect.go   the saga that deals with the provider
//	views.go     each customer's invoices, and the tenant's revenue
//	search.go    overdue invoices by amount, and customers by e-mail address
//	access.go    who is who
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// service declares all of it.
func service(p provider, terms Terms) troupe.Config {
	return troupe.Config{
		Aggregates:  []domain.Definition{customers, addresses, series, invoices(terms)},
		Sagas:       []*saga.Saga{onboarding, transfers, invoicing, collection(p)},
		Projections: []saga.AnyProjection{statements, revenue, receivables, directory},
	}
}

type flags struct {
	Listen   string        `default:"localhost:8080" help:"The address of the public port."`
	Dir      string        `default:"billing-data" help:"The directory of the store."`
	Provider string        `required:"" help:"The payment provider's base URL."`
	Secret   string        `required:"" env:"BILLING_SECRET" help:"The key that tokens are signed with."`
	Dunning  time.Duration `default:"72h" help:"The time between two attempts to charge an invoice."`
	Deadline time.Duration `default:"336h" help:"The time that an invoice has to be paid and cleared."`
}

func (f *flags) serve(ctx context.Context) error {
	config := service(provider{f.Provider}, Terms{f.Dunning, f.Deadline})
	config.Public, config.Dir, config.Authenticate = f.Listen, f.Dir, bearer([]byte(f.Secret))
	node, err := troupe.Start(ctx, config)
	if err != nil {
		return err
	}
	slog.Info("ready", "public", node.Addresses().Public)
	<-ctx.Done()
	return node.Stop(context.WithoutCancel(ctx))
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var f flags
	kong.Parse(&f, kong.Name("billing")).FatalIfErrorf(f.serve(ctx))
}

// Jwt serves notes that only their owners see, to the bearers of JSON Web Tokens,
// under /api/ in a server of its own.
package main

import (
	"context"
	"crypto/ed25519"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

// Note is the state, the command and the event.
type Note struct {
	Text string `json:"text"`
}

var (
	note    = domain.Kind{Context: "notes", Name: "note"}
	write   = domain.NewCommand[Note](note, "write", domain.MayCreate)
	written = domain.NewEvent[Note](note, "written")

	notes = domain.NewAggregate(note,
		domain.Handle(write, func(_, c Note) (domain.Events, error) { return written.Of(c), nil }),
		domain.Apply(written, func(n *Note, e Note) { *n = e }),
	)
)

func start(ctx context.Context, issuer, keyFile string) (*troupe.Node, http.Handler, error) {
	pem, err := os.ReadFile(keyFile) //nolint:gosec // the operator names it
	if err != nil {
		return nil, nil, err
	}
	key, err := jwt.ParseEdPublicKeyFromPEM(pem)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", keyFile, err)
	}
	node, err := troupe.Start(ctx, troupe.Config{
		Aggregates: []domain.Definition{notes}, Authenticate: bearer(issuer, key.(ed25519.PublicKey)),
	})
	if err != nil {
		return nil, nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/api/", http.StripPrefix("/api", node.Handler()))
	return node, mux, nil
}

func serve(address, issuer, keyFile string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	node, handler, err := start(ctx, issuer, keyFile)
	if err != nil {
		return err
	}
	server := &http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	// The node stops first, since that ends the waits which hold requests open.
	return errors.Join(err, node.Stop(context.Background()), server.Shutdown(context.Background()))
}

func main() {
	address := flag.String("listen", "localhost:8080", "where to serve")
	issuer := flag.String("issuer", "login", "who issues the tokens")
	keyFile := flag.String("key", "issuer.pem", "the issuer's public Ed25519 key")
	flag.Parse()
	if err := serve(*address, *issuer, *keyFile); err != nil {
		log.Fatal(err)
	}
}

package main

import (
	_ "embed"
	"net/http"
	"time"

	"github.com/troupe/troupe"
)

//go:embed page.html
var page []byte

// pageServer serves the page beside the node's routes, since a browser watches only on the origin of its page.
func pageServer(node *troupe.Node) *http.Server {
	mux := http.NewServeMux()
	mux.Handle("/billing/", node.Handler())
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(page) // a browser that is gone needs no page
	})
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
}

// tokenCookie finds the token of a watch, since an EventSource cannot send a header.
// Commands do not take it, so no other site can send one in a customer's name.
func tokenCookie(r *http.Request) (string, error) {
	cookie, err := r.Cookie("token")
	if err != nil || r.Method != http.MethodGet {
		return "", http.ErrNoCookie
	}
	return cookie.Value, nil
}

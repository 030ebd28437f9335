// Package console is a page for operators, on top of the admin API. It is embedded
// in the programs that import it, and loads nothing from elsewhere.
package console

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
)

//go:embed page
var files embed.FS

// policy lets the page run its own files and ask its own port, and nothing else.
// With no trusted type allowed, the browser refuses to make markup of any string.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Handler serves the page. It goes into the Console of a node's Admin config.
// It holds no data, and so needs no credentials: the page asks its user for the token.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "index.html") })
	mux.HandleFunc("GET /{file...}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, r.PathValue("file")) })
	return mux
}

func serve(w http.ResponseWriter, r *http.Request, name string) {
	name = path.Join("page", name)
	if info, err := fs.Stat(files, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache") // an upgrade must not mix old modules with new ones
	http.ServeFileFS(w, r, files, name)         //nolint:gosec // no name leads out of the embedded files
}

package main

import (
	"crypto/ed25519"
	"errors"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/golang-jwt/jwt/v5/request"

	"github.com/troupe/troupe/remote/auth"
)

type claims struct {
	jwt.RegisteredClaims
	Tenant string `json:"tenant"`
}

// bearer admits the requests with a token that the issuer has signed for this service.
func bearer(issuer string, key ed25519.PublicKey) auth.Authenticate {
	parser := jwt.NewParser(
		jwt.WithValidMethods([]string{"EdDSA"}), // never the one that a token names for itself
		jwt.WithIssuer(issuer), jwt.WithAudience("notes"),
		jwt.WithExpirationRequired(), jwt.WithLeeway(30*time.Second),
	)
	return func(r *http.Request) (auth.Principal, error) {
		var c claims
		token, err := request.BearerExtractor{}.ExtractToken(r)
		if err == nil {
			_, err = parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return key, nil })
		}
		if err == nil && (c.Subject == "" || c.Tenant == "") {
			err = errors.New("the token names nobody") // with no owner, it would see everyone's notes
		}
		return auth.Principal{Tenant: c.Tenant, Operator: c.Subject, Owner: c.Subject}, err
	}
}

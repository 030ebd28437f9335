package main

import (
	"errors"
	"net/http"

	"github.com/golang-jwt/jwt/v5"
	"github.com/golang-jwt/jwt/v5/request"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/auth"
)

const (
	roleCustomer = "customer"
	roleAdmin    = "admin"
	roleProvider = "provider"
)

var (
	byCustomer        = domain.Roles(roleCustomer)
	byAdmin           = domain.Roles(roleAdmin)
	byProvider        = domain.Roles(roleProvider)
	byCustomerOrAdmin = domain.Roles(roleCustomer, roleAdmin)
)

type claims struct {
	jwt.RegisteredClaims
	Tenant string   `json:"tenant"`
	Roles  []string `json:"roles"`
}

// bearer lets in those with a signed token. A customer is confined to what it owns.
func bearer(secret []byte) auth.Authenticate {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())
	return func(r *http.Request) (domain.Principal, error) {
		var c claims
		token, err := request.BearerExtractor{}.ExtractToken(r)
		if err != nil {
			token, err = tokenCookie(r)
		}
		if err == nil {
			_, err = parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return secret, nil })
		}
		if err == nil && (c.Subject == "" || c.Tenant == "") {
			err = errors.New("the token names nobody")
		}
		who := domain.Principal{Tenant: c.Tenant, Operator: c.Subject, Roles: c.Roles}
		if who.HasRole(roleCustomer) {
			who.Owner = c.Subject
		}
		return who, err
	}
}

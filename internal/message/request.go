package message

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fastjson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// FromRequest fills an empty command from a typed request. If the contract names
// the aggregate in the body, the body and Ref agree on the id afterwards.
func (c *Command) FromRequest(request domain.Request) *domain.Error {
	body, value, err := request.Body()
	contract := request.Contract
	if contract != nil {
		c.Ref, c.Name = domain.Ref{Kind: contract.Kind, Tenant: request.Tenant, ID: request.ID}, contract.Name
	}
	if err != nil {
		return domain.ErrMalformed.Withf("the request cannot be encoded: %v", err)
	}
	if request.Owner != nil || request.Unconfined { // a saga has taken these off
		return domain.ErrMalformed.Withf("ForOwner and ForService are for a saga's calls; elsewhere the principal names the owner")
	}
	c.RequestID, c.Expected, c.Body, c.Value = request.RequestID, request.Expected, body, value
	refusal := c.reconcileID(contract.IDProperty)
	if refusal == nil && c.Ref.ID == "" && request.LacksID() {
		return domain.ErrMalformed.Withf("the aggregate id is blank; to have one derived, use With in place of To")
	}
	return refusal
}

// reconcileID makes Ref and a valid body name the same aggregate, by copying the id from whichever has it. It
// parses the body only on the first call.
func (c *Command) reconcileID(property string) *domain.Error {
	if property == "" || c.reconciled {
		return nil
	}
	c.reconciled = true
	switch named := fastjson.GetString(c.Body, property); {
	case named == "" && c.Ref.ID == "" && isGiven(c.Body, property):
		return domain.ErrMalformed.Withf("property %q of the body names the aggregate, and is blank or no string", property)
	case named == c.Ref.ID:
		return nil
	case c.Ref.ID == "":
		c.Ref.ID = named
		return nil
	case named != "":
		return domain.ErrMalformed.Withf("property %q of the body names another aggregate than the request", property)
	}
	var members map[string]jsontext.Value
	err := strictjson.UnmarshalMessage(c.Body, &members)
	if err != nil {
		return MalformedBody(err)
	}
	if given := members[property]; given != nil && given.Kind() != '"' && given.Kind() != 'n' {
		return domain.ErrMalformed.Withf("property %q of the body names the aggregate, and is no string", property)
	}
	if members[property], err = strictjson.Marshal(c.Ref.ID); err == nil {
		c.Body, err = strictjson.Marshal(members)
	}
	if err != nil {
		return domain.ErrMalformed.Withf("the aggregate id is not valid UTF-8")
	}
	c.Value = nil
	return nil
}

// isGiven reports whether a body has a property that is not null.
func isGiven(body []byte, property string) bool {
	parsed, err := fastjson.ParseBytes(body)
	return err == nil && parsed.Exists(property) && parsed.Get(property).Type() != fastjson.TypeNull
}

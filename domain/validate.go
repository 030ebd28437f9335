package domain

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
)

const (
	maxViolations = 50
	// maxViolationText bounds the bytes of a violation's path, and those of its message.
	maxViolationText = 256
)

// Violations collects the faults of a command's body. A body checks itself by having the method
//
//	Validate(v *domain.Violations)
//
// It is called before the command reaches its aggregate, concurrently and maybe more than once,
// so it must be pure and quick. It gets a copy of the body, in which a property that is missing or
// could not be decoded is zero. A body with a violation is [ErrMalformed], and stores nothing.
type Violations struct {
	list []Violation
	// undecoded counts the first of the list, which decoding has found.
	undecoded int
}

type validator interface{ Validate(v *Violations) }

// Addf notes a fault at a path, which is a JSON pointer such as "/lines/0/quantity", or empty
// for the whole body. The first "/" may be left out. The message is shown to the sender.
//
// It does nothing within a property that is missing or could not be decoded, nor after 50 violations.
func (v *Violations) Addf(path, format string, args ...any) {
	if path != "" && path[0] != '/' {
		path = "/" + path
	}
	covers := func(known Violation) bool { return strings.HasPrefix(path+"/", known.Path+"/") }
	if len(v.list) < maxViolations && !slices.ContainsFunc(v.list[:v.undecoded], covers) {
		v.add(path, "invalid", fmt.Sprintf(format, args...))
	}
}

// List returns the violations so far, for a test of a Validate method.
func (v *Violations) List() []Violation { return v.list }

func (v *Violations) add(path, code, message string) {
	v.list = append(v.list, Violation{violationText(path), code, violationText(message)})
}

func violationText(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), maxViolationText)], "\x00", "\uFFFD"), "\uFFFD")
}

// addValidation lets a command's decider list the faults of a body. It reports the mistakes that would leave a rule without effect.
func addValidation(decider *model.Decider, codec *model.Codec) []error {
	_, validates := codec.New().(validator)
	decider.HasRules = validates || strictjson.HasRequired(codec.Type)
	decider.Validate = func(data []byte) error { return validate(codec, data) }

	faults := []error{strictjson.CheckTags(codec.Type)}
	method, found := reflect.PointerTo(codec.Type).MethodByName("Validate")
	if found && !validates && slices.ContainsFunc(slices.Collect(method.Type.Ins()), func(in reflect.Type) bool {
		return in == reflect.TypeFor[Violations]() || in == reflect.TypeFor[*Violations]()
	}) {
		faults = append(faults, fmt.Errorf("the method of %s must be Validate(*domain.Violations), with no result", codec.Type))
	}
	return faults
}

// validate returns an [ErrMalformed] with all the faults of a body, nil if it has none, or the panic of its Validate.
func validate(codec *model.Codec, data []byte) error {
	var faults []strictjson.Fault
	body, cause := codec.Decode(data, nil)
	if cause == nil {
		faults = strictjson.Missing(data, body, maxViolations)
	} else {
		body = codec.New()
		faults = strictjson.Salvage(data, body, cause, maxViolations)
	}
	v := Violations{undecoded: len(faults)}
	for _, fault := range faults {
		v.add(fault.Path, fault.Code, fault.Message)
	}
	if body, ok := body.(validator); ok {
		// Validate may count on what is missing, such as a required pointer. Its panic is then the sender's fault.
		if err := panics.Catch(func() error { body.Validate(&v); return nil }); err != nil && len(faults) == 0 {
			return err
		}
	}
	var refusal *Error
	switch {
	case len(v.list) == 0:
		return nil
	case cause != nil:
		refusal = ErrMalformed.Withf("body: %v", cause)
	case v.list[0].Path == "":
		refusal = ErrMalformed.Withf("body: %s", v.list[0].Message)
	default:
		refusal = ErrMalformed.Withf("body: property %q: %s", v.list[0].Path, v.list[0].Message)
	}
	if refusal.Violations = v.list; len(v.list) > 1 {
		refusal.Message += fmt.Sprintf(" (one of %d violations)", len(v.list))
	}
	return refusal
}

package declarations

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
)

type (
	phone struct {
		Number string `json:"number" troupe:"required,personal"`
		Kind   string `json:"kind"`
	}
	birth struct {
		Born  time.Time `json:"born"`
		Place *string   `json:"place"`
	}
	relative struct {
		Name     string          `json:"name" troupe:"personal"`
		Salary   decimal.Decimal `json:"salary" troupe:"personal"`
		birth    `troupe:"personal"`
		Phones   []phone           `json:"phones"`
		ByRoom   map[string]*phone `json:"byRoom"`
		Pair     [2]phone          `json:"pair"`
		Diary    map[string]string `json:"diary" troupe:"personal"`
		Children []relative        `json:"children"`
		Note     string            `json:"note"`
	}
)

func TestAMaskedValueDecodesWithZeroInEachPersonalField(t *testing.T) {
	secret, blank := phone{"secret", "home"}, phone{Kind: "home"}
	whole := relative{
		Name: "secret", Salary: decimal.NewFromInt(7), birth: birth{time.Now(), new("secret")}, Diary: map[string]string{"secret": "secret"},
		Phones: []phone{secret, secret}, ByRoom: map[string]*phone{"number": &secret, "none": nil}, Pair: [2]phone{secret}, Note: `"name":1, }`,
	}
	want := relative{Phones: []phone{blank, blank}, ByRoom: map[string]*phone{"number": &blank, "none": nil}, Pair: [2]phone{blank}, Note: whole.Note}
	whole.Children, want.Children = []relative{whole, {Children: []relative{whole}}}, []relative{want, {Children: []relative{want}}}
	stored, err := strictjson.Marshal(&whole)
	require.NoError(t, err)

	shape := ShapeOf(reflect.TypeFor[relative]())
	masked, err := shape.mask(stored, false)
	require.NoError(t, err)
	var got relative
	require.NoError(t, strictjson.Unmarshal(masked, &got))
	assert.Equal(t, want, got)
	again, err := shape.mask(masked, false)
	require.NoError(t, err)
	assert.Equal(t, masked, again)

	for _, broken := range []string{`{"name":`, `{"phones":[{"kind":1}`, `{"phones":[,]}`} {
		_, err := shape.mask([]byte(broken), false)
		assert.ErrorContains(t, err, "no valid JSON", broken)
	}
}

var person = domain.Kind{Context: "crm", Name: "person"}

func applying[E any](event domain.Event[E]) domain.Rule[struct{}] {
	return domain.Apply(event, func(*struct{}, E) {})
}

func replying[R any]() domain.Rule[struct{}] {
	command := domain.NewCommand[struct{}](person, "ask", domain.Replies(domain.NewReply[R]()))
	return domain.Handle(command, func(_, _ struct{}) (domain.Events, error) { return nil, nil })
}

func admit(l *Ledger, changes []deploy.Change, rules ...domain.Rule[struct{}]) (*Ledger, error) {
	next, plan := l.Admit(NewSet("crm", []domain.Definition{domain.NewAggregate(person, rules...)}, nil, changes), time.Time{})
	if next == nil {
		return nil, plan.Err()
	}
	return Decode(next.Encode())
}

func TestMarksOutlastTheBuildsAndTypesThatMadeThem(t *testing.T) {
	type unmarked struct{ Mail, Fax, Town string }
	type marked struct {
		Mail string `troupe:"personal"`
		Town string
	}
	const stored = `{"Mail":"m","Fax":"f","Town":"t"}`
	ledger, ids := new(Ledger), map[uint64]bool{}
	step := func(name, want string, changes []deploy.Change, rules ...domain.Rule[struct{}]) {
		t.Helper()
		var err error
		ledger, err = admit(ledger, changes, rules...)
		require.NoError(t, err)
		masked, err := ledger.Marks(person).Mask(deploy.Event, name, []byte(stored))
		require.NoError(t, err)
		require.JSONEq(t, want, string(masked))
		ids[ledger.Marks(person).ID] = true
	}
	step("met", stored, nil, applying(domain.NewEvent[unmarked](person, "met")))
	step("met", `{"Fax":"f","Town":"t"}`, []deploy.Change{deploy.Ignore("crm.person.met:Fax")}, applying(domain.Rename(domain.NewEvent[marked](person, "met"), "seen")))
	step("seen", `{"Fax":"f","Town":"t"}`, nil, applying(domain.NewEvent[unmarked](person, "met")))
	step("met", `{"Town":"t"}`, []deploy.Change{deploy.Retire(deploy.Event, "crm.person.seen"), deploy.MarkPersonal("crm.person.seen:Fax")})
	assert.Len(t, ids, 3)

	_, err := admit(ledger, []deploy.Change{deploy.MarkPersonal("crm.person.seen:fax")})
	require.ErrorContains(t, err, "no build on this store has had the field")
	_, err = ledger.Marks(person).Mask(deploy.Event, "unheard-of", []byte(stored))
	require.ErrorIs(t, err, ErrOutdated)
}

func TestAMarkedReplyLosesTheFieldsThatItNoLongerHas(t *testing.T) {
	ledger, err := admit(new(Ledger), nil, replying[struct {
		Name        string `troupe:"personal"`
		Mail, Count string
	}]())
	require.NoError(t, err)
	ledger, err = admit(ledger, nil, replying[struct {
		Email       string `troupe:"personal"`
		Name, Count string
	}]())
	require.NoError(t, err)
	masked, err := ledger.Marks(person).MaskReply("ask", []byte(`{"Name":"n","Mail":"m","Email":"e","Oldest":"o","Count":"c"}`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"Count":"c"}`, string(masked))
}

func upcastFaults[Old, New any](upcast func(Old) New) (faults []string) {
	for _, fault := range CheckUpcasts(domain.Evolve(domain.NewEvent[Old](person, "met"), 2, upcast).Model()) {
		faults = append(faults, fault.Error())
	}
	return faults
}

func TestAFieldIsPersonalInAllRevisionsOrNone(t *testing.T) {
	type open struct {
		Last, Town string
		Vip        bool
	}
	type closed struct {
		Last string `troupe:"personal"`
		Town string
		Vip  bool `troupe:"personal"`
	}
	type merged struct {
		Names []string `troupe:"personal"`
		City  string
	}
	faults := upcastFaults(func(o open) merged { return merged{[]string{"Dr " + strings.ToUpper(o.Last)}, o.Town} })
	require.Len(t, faults, 1)
	assert.Contains(t, faults[0], `"Last" of revision 1 becomes a personal field in revision 2, and would not be erased; tag it troupe:"personal" in declarations.open`)
	assert.Empty(t, upcastFaults(func(c closed) merged { return merged{[]string{c.Last + " of " + c.Town}, c.Town} }))

	faults = upcastFaults(func(c closed) open { return open(c) })
	require.Len(t, faults, 2)
	assert.Contains(t, faults[1], `"Vip" is personal in revision 1, and revision 2 has its value in a field that is not`)
	assert.Len(t, upcastFaults(func(open) closed { panic("it takes no sample") }), 2)
}

package interop_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

// folder has the sorts of type that the shop lacks.
type folder struct {
	Name     string           `json:"name"`
	Children []folder         `json:"children,omitempty"`
	Link     *folder          `json:"link"`
	Icon     []byte           `json:"icon"`
	Made     *time.Time       `json:"made"`
	Keep     time.Duration    `json:"keep"`
	Host     netip.Addr       `json:"host"`
	Sizes    map[int]*float64 `json:"sizes"`
	Inode    uint64           `json:"inode,string"`
	Extra    json.RawMessage  `json:"extra,omitzero"`
}

func TestRicherTypesPassTheValidatorAndTheGenerator(t *testing.T) {
	kind := domain.Kind{Context: "files", Name: "folder"}
	errEmpty, saved := domain.NewRejection(kind, "empty").WithStatus(http.StatusGone), domain.NewEvent[folder](kind, "saved")
	save := domain.NewCommand[folder](kind, "save", domain.MayCreate, domain.NamedBy("name"), domain.Rejects(errEmpty))
	s := start(t, troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(kind,
		domain.Handle(save, func(_ folder, f folder) (domain.Events, error) {
			if f.Children == nil {
				return nil, errEmpty.Withf("it holds nothing").WithDetails(map[string]string{"folder": f.Name})
			}
			return saved.Of(f), nil
		}),
		domain.Apply(saved, func(state *folder, f folder) { *state = f }),
	)}})
	request := func(method, path, body string) *http.Request {
		r, err := http.NewRequestWithContext(t.Context(), method, s.url+"/files/folder/"+path, strings.NewReader(body))
		require.NoError(t, err)
		r.Header.Set("Content-Type", "application/json")
		return r
	}
	send := func(r *http.Request) int {
		answer, err := http.DefaultClient.Do(r)
		require.NoError(t, err)
		defer answer.Body.Close()
		return answer.StatusCode
	}

	for body, status := range map[string]int{
		`{"name":"a","children":[{"link":{"name":"b"}}],"icon":"AQI=","made":"2027-01-02T03:04:05Z","keep":5,"host":"::1",
		  "sizes":{"-1":null,"2":0.5},"inode":"18446744073709551615","extra":[{}]}`: http.StatusOK,
		`{"name":"a"}`:                          http.StatusGone,
		`{"name":"a","children":[{"other":1}]}`: http.StatusBadRequest,
		`{"name":"a","made":"today"}`:           http.StatusBadRequest,
		`{"name":"a","sizes":{"big":1}}`:        http.StatusBadRequest,
		`{"name":"a","inode":7}`:                http.StatusBadRequest,
	} {
		valid, _ := s.ValidateHttpRequest(request(http.MethodPost, "save", body))
		assert.Equal(t, status != http.StatusBadRequest, valid, body)
		assert.Equal(t, status, send(request(http.MethodPost, "save", body)), body)
	}
	assert.Equal(t, http.StatusOK, send(request(http.MethodGet, "a/state", "")))

	forged := &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(`{"state":{}}`)),
	}
	valid, _ := s.ValidateHttpResponse(request(http.MethodGet, "a/state", ""), forged)
	assert.False(t, valid, "the validator takes anything")

	goWith(t, map[string]string{"files": s.client(t, "files")}, "build", "./testdata/files")
}

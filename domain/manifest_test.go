package domain_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
)

type manifestBody struct {
	SKU string `json:"sku"`
}

var manifestKind = domain.Kind{Context: "warehouse", Name: "stock"}

func TestManifestDescribesAServiceAndGivesItsContractsBack(t *testing.T) {
	t.Parallel()
	receive := domain.NewCommand[manifestBody](manifestKind, "receive", domain.MayCreate)
	reserve := domain.NewCommand[manifestBody](manifestKind, "reserve", domain.Internal, domain.NamedBy("sku"))
	decide := func(int, manifestBody) (domain.Events, error) { return nil, nil }
	text, err := json.Marshal(domain.NewManifest("depot", []domain.Definition{domain.NewAggregate(manifestKind,
		domain.Handle(receive, decide), domain.Handle(reserve, decide),
		domain.Apply(domain.NewEvent[manifestBody](manifestKind, "moved"), func(*int, manifestBody) {}),
	)}))
	require.NoError(t, err)

	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(text, &members))
	assert.Contains(t, string(members["errors"]), `{"code":"wow.command.busy","status":429,"retry":"same-request","retryAfter":1}`)
	assert.JSONEq(t, `{"format":1,"service":{"name":"depot"},"errors":`+string(members["errors"])+`,
		"$defs":{"warehouse.stock.state":{"type":"integer","format":"int64"},
			"warehouse.manifestBody":{"type":"object","properties":{"sku":{"type":"string"}},"required":["sku"]},
			"warehouse.manifestBody.input":{"type":"object","properties":{"sku":{"type":"string"}},"additionalProperties":false}},
		"contexts":[{"name":"warehouse","subscriptions":[],"published":[],"errors":[],"aggregates":[{
			"name":"stock","state":{"schema":"#/$defs/warehouse.stock.state"},"snapshot":{"enabled":false},"queries":[],
			"events":[{"name":"moved","schema":"#/$defs/warehouse.manifestBody"}],
			"commands":[
				{"name":"receive","aliases":[],"schema":"#/$defs/warehouse.manifestBody.input","creation":"allowed",
				 "routes":[{"method":"POST","path":"/warehouse/stock/{id}/receive"},{"method":"POST","path":"/warehouse/stock/receive"}]},
				{"name":"reserve","aliases":[],"schema":"#/$defs/warehouse.manifestBody.input","creation":"none","idProperty":"sku",
				 "internal":true,"routes":[{"method":"POST","path":"/warehouse/stock/reserve"}]}]}]}]}`, string(text))

	manifest, err := domain.ParseManifest(text)
	require.NoError(t, err)
	for _, declared := range []*domain.Contract{receive.Contract(), reserve.Contract()} {
		listed, err := domain.CommandIn[manifestBody](manifest, manifestKind, declared.Name)
		require.NoError(t, err)
		assert.Equal(t, declared, listed.Contract())
	}
}

// peerManifest is one that troupe did not write.
const peerManifest = `{"format":1,"requires":[],"service":{"name":"depot","build":7},"errors":{"other":"shape"},
"contexts":[{"name":"warehouse","subscriptions":[{"name":"Audit.on"}],"aggregates":[{"name":"stock","state":"Stock","commands":[
{"name":"Reserve","creation":"none","mounted":true,"routes":[{"method":"POST","path":"/mounted"}]},
{"name":"Reserve","creation":"none","schema":{"type":"object"},"routes":[{"method":"PUT","path":"/stock/{id}"}]},
{"name":"Mounted","creation":"none","mounted":true},
{"name":"Novel","creation":"sometimes"},
{"name":"Astray","creation":"none","routes":[{"method":"POST","path":".example/{id}"}]}]}]}]}
`

func TestManifestOfAPeerIsReadFromAnyEditorsFile(t *testing.T) {
	t.Parallel()
	windows := strings.ReplaceAll(peerManifest, "\n", "\r\n")
	for _, text := range []string{peerManifest, windows, "\uFEFF" + windows} {
		file := filepath.Join(t.TempDir(), "manifest.json")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		manifest, err := domain.ParseManifest(data)
		require.NoError(t, err)
		reserve, err := domain.CommandIn[manifestBody](manifest, manifestKind, "Reserve")
		require.NoError(t, err)
		assert.Equal(t, []domain.Route{{Method: "PUT", Path: "/stock/{id}"}}, reserve.Contract().Routes)
	}
}

func TestManifestGivesNoCommandThatCannotBeCalled(t *testing.T) {
	t.Parallel()
	manifest, err := domain.ParseManifest([]byte(peerManifest))
	require.NoError(t, err)
	for name, fault := range map[string]string{
		"Missing": "lists no command", "Mounted": "lists no command", "Novel": "lists no command", "Astray": "a path from the root",
	} {
		_, err := domain.CommandIn[manifestBody](manifest, manifestKind, name)
		require.ErrorContains(t, err, fault)
	}
	_, err = domain.CommandIn[struct{ sku string }](manifest, manifestKind, "Reserve")
	require.ErrorContains(t, err, "unexported")
}

func TestManifestThatThisBuildCannotFollowIsRefused(t *testing.T) {
	t.Parallel()
	for text, fault := range map[string]string{
		`{"format":2}`: "format 2", `{}`: "format 0", `{"format":1,"requires":["sharding"]}`: "sharding", `<html>`: "unreadable", ``: "unreadable",
	} {
		_, err := domain.ParseManifest([]byte(text))
		assert.ErrorContains(t, err, fault)
	}
}

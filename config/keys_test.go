package config

import (
	"crypto/tls"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
)

const sampleKey = "MDEyMzQ1Njc4OWFiY2RlZg=="

var samples = map[string]string{
	"text": "word", "boolean": "true", "check": "never", "count": "7", "size": "7MiB", "duration": "7s", "address": "localhost:7", "location": "data",
	"address list": "localhost:7", "key list": sampleKey, "URL list": "http://localhost:7", "pattern list": "*",
}

func isData(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return isData(t.Elem())
	case reflect.Func, reflect.Interface, reflect.Pointer, reflect.Chan:
		return t == reflect.TypeFor[*tls.Config]()
	default:
		return t != reflect.TypeFor[deploy.Change]() // which belongs with the declarations
	}
}

// dataFields says, for each field that is not code, whether it is set.
func dataFields(v reflect.Value, path string, into map[string]bool) map[string]bool {
	for field, value := range v.Fields() {
		if value.Kind() == reflect.Struct {
			dataFields(value, path+field.Name+".", into)
		} else if isData(field.Type) {
			into[path+field.Name] = !value.IsZero()
		}
	}
	return into
}

// fieldsSetBy gives a key a value, in a variable, and returns the fields that this sets.
func fieldsSetBy(t *testing.T, k key) (fields []string) {
	t.Helper()
	variable := variablePrefix + envName(k.pattern.fill("a"))
	environment := []string{variable + "=" + samples[k.kind]}
	if port, _, isTLS := strings.Cut(variable, "_TLS_"); isTLS && k.inFile {
		environment = []string{port + "_TLS_CERT_FILE=node.crt", port + "_TLS_KEY_FILE=node.key"}
		if k.pattern == "internal.tls.ca-file" {
			environment = []string{variable + "=node.crt"}
		}
	} else if k.inFile {
		environment = []string{variable + "=secret"}
	}
	base := troupe.Config{}
	if k.pattern == peerTimeout {
		base.Peers = map[string][]string{"a": {}}
	}
	d, err := resolve("", environment, base)
	require.NoError(t, err)
	before := dataFields(reflect.ValueOf(base), "", map[string]bool{})
	for name, isSet := range dataFields(reflect.ValueOf(d.Config), "", map[string]bool{}) {
		if isSet && !before[name] {
			fields = append(fields, name)
		}
	}
	return fields
}

func TestEveryFieldThatIsDataHasAKeyAndTheReferenceSaysWhich(t *testing.T) {
	page, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	_, tables, _ := strings.Cut(string(page), "\n## Keys\n")
	rows := map[pattern][]string{}
	for line := range strings.Lines(tables) {
		if cells := strings.Split(line, "|"); strings.HasPrefix(line, "| `") {
			name := pattern(strings.Trim(cells[1], " `"))
			assert.NotContains(t, rows, name, "it is listed twice")
			rows[name] = cells[2:]
		}
	}

	t.Chdir(t.TempDir())
	writeKeyPair(t, "node")
	write(t, "secret", sampleKey)
	keyless := dataFields(reflect.ValueOf(troupe.Config{}), "", map[string]bool{})
	for _, k := range new(draft).keys() {
		fields := fieldsSetBy(t, k)
		require.Len(t, fields, 1, k.pattern)
		delete(keyless, fields[0])
		row, listed := rows[k.pattern]
		delete(rows, k.pattern)
		if !assert.True(t, listed, "the reference lacks %s", k.pattern) {
			continue
		}
		assert.Equal(t, k.kind, strings.TrimSpace(row[0]), k.pattern)
		if namedAlike := strings.EqualFold(fields[0], strings.ReplaceAll(string(k.pattern), "-", "")); !namedAlike {
			assert.Contains(t, row[2], "`"+fields[0]+"`", k.pattern)
		}
	}
	assert.Empty(t, keyless, "these fields have no key")
	assert.Empty(t, rows, "the reference has keys that do not exist")
}

func TestNoVariableOfTheProjectsOtherToolsIsRefused(t *testing.T) {
	project, variable := os.DirFS(".."), regexp.MustCompile(`"(TROUPE_[A-Z_]+)"`)
	var environment []string
	require.NoError(t, fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "config/") {
			return err
		}
		source, err := fs.ReadFile(project, name)
		for _, match := range variable.FindAllSubmatch(source, -1) {
			environment = append(environment, string(match[1])+"=x")
		}
		return err
	}))
	assert.Contains(t, environment, "TROUPE_URL=x")
	for _, variable := range environment {
		_, err := resolve("", []string{variable}, troupe.Config{})
		assert.NoError(t, err)
	}
}

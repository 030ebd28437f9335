package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knadh/koanf/parsers/toml/v2"
	"github.com/knadh/koanf/v2"
	gotoml "github.com/pelletier/go-toml/v2"
)

// textFile is a [koanf.Provider].
type textFile string

func (f textFile) ReadBytes() ([]byte, error) {
	text, err := readText(string(f))
	return []byte(text), err
}

func (textFile) Read() (map[string]any, error) { return nil, errors.ErrUnsupported }

func (d *draft) readFile(keys []key, file string) layer {
	settings := layer{}
	if file == "" {
		return settings
	}
	document := koanf.New(".")
	if err := document.Load(textFile(file), toml.Parser()); err != nil {
		if syntax, ok := errors.AsType[*gotoml.DecodeError](err); ok { // its text may quote a secret
			line, column := syntax.Position()
			err = fmt.Errorf(`line %d, column %d is not TOML in UTF-8; text needs quotes, as in drain = "10s" or store = 'C:\data'`, line, column)
		}
		d.fault(file, err)
		return settings
	}
	values := document.All()
	for _, name := range document.Keys() {
		s, known := find(keys, name, asWritten)
		s.value, s.origin, s.dir = values[name], printable(name)+" in "+file, filepath.Dir(file)
		if _, isEmptyTable := s.value.(map[string]any); isEmptyTable && isTable(keys, name) {
			continue
		}
		if !known {
			d.fault(s.origin, fmt.Errorf("is unknown; the nearest key is %s", nearest(keys, name)))
		} else if err := settings.add(s); err != nil {
			d.fault(s.origin, err)
		}
	}
	return settings
}

// find returns an empty setting for the key that matches a name.
func find(keys []key, name string, spell func(string) string) (setting, bool) {
	for _, k := range keys {
		if subject, ok := k.pattern.match(name, spell); ok {
			return setting{key: k, subject: subject}, true
		}
	}
	return setting{}, false
}

// isTable says whether there are keys below a name.
func isTable(keys []key, name string) bool {
	last := name[strings.LastIndex(name, ".")+1:]
	return slices.ContainsFunc(keys, func(k key) bool { return strings.HasPrefix(k.pattern.fill(last), name+".") })
}

// printable escapes the characters that a terminal would interpret.
func printable(name string) string { return strings.Trim(fmt.Sprintf("%.100q", name), `"`) }

package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/troupe/troupe/internal/base/secret"
)

// maxFile limits the size of each file that is read.
const maxFile = 1 << 20

// setting is a value that a source gives to a key.
type setting struct {
	key
	subject string
	value   any
	// origin names the key and its source, for error messages.
	origin string
	// dir is the directory against which relative paths are resolved.
	dir string
}

// layer holds settings by name. A secret key and its "-file" variant share a name, so that either one overrides both.
type layer map[string]setting

func (l layer) add(s setting) error {
	name := s.pattern.fill(s.subject)
	if s.inFile {
		name = strings.TrimSuffix(name, fileSuffix)
	}
	if other, taken := l[name]; taken {
		return fmt.Errorf("cannot be set beside %s", other.origin)
	}
	l[name] = s
	return nil
}

func (s setting) apply() (err error) {
	shown := fmt.Sprint(s.value)
	if s.inFile {
		s.value, err = s.contents()
	}
	if err == nil {
		err = s.set(s)
	}
	if err != nil && !s.secret && shown != "" && !secret.MayBeIn(shown) { // a secret may be under the wrong key
		err = fmt.Errorf("%.100q: %w", shown, err)
	}
	return err
}

func (s setting) contents() (string, error) {
	name, err := text.parse(s.value)
	if err != nil {
		return "", err
	}
	return readText(s.path(name))
}

func (s setting) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.dir, name)
}

// readText drops a byte order mark. Its error leaves out the path, which may be a misplaced secret.
func readText(path string) (string, error) {
	var data []byte
	file, err := os.Open(path) //nolint:gosec // the operator names it
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFile+1))
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot be read: %w", failure.Err)
	}
	if len(data) > maxFile {
		return "", errors.New("is larger than 1 MiB")
	}
	return string(data), err
}

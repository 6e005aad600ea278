package schema

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryKeyOfTheBoundaryIsMarked(t *testing.T) {
	var visit func(*Type)
	visit = func(block *Type) {
		for key := range block.Keys() {
			if key.Bearing == unmarked {
				t.Errorf("%s is not marked Modelled, Unmodelled or NoBearing", key.Name)
			}
			if key.Type.Block && key.Bearing == Modelled {
				visit(key.Type)
			}
		}
	}
	visit(&Type{Fields: settingsFile.Fields, More: [][]Key{hookKeys, mcpKeys, helperKeys, pluginKeys}})
}

// A key that the loader never names cannot be part of any answer.
func TestModelledKeysAreRead(t *testing.T) {
	var source strings.Builder
	files, _ := filepath.Glob("../config/*.go")
	for _, file := range files {
		if text, _ := os.ReadFile(file); !strings.HasSuffix(file, "_test.go") {
			source.Write(text)
		}
	}
	Walk(func(path []string, key *Key) {
		name := strings.Join(path, ".")
		isRules := key.Type == &rules
		if key.Bearing == Modelled && !isRules && !regexp.MustCompile(`"`+regexp.QuoteMeta(name)+`[".]`).MatchString(source.String()) {
			t.Errorf("%s is marked Modelled, but package config does not read it", name)
		}
	})
}

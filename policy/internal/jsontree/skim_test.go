package jsontree

import (
	"encoding/json"
	"reflect"
	"testing"
)

// FuzzSkim holds that what is kept of valid JSON is what Parse gives for it.
func FuzzSkim(f *testing.F) {
	f.Add(`{"a": ["]\\", {"keep": 1}, "\"}"], "b": 2, "keep": {"c": [3]}, "d": {}}`)
	f.Add(`{"a": ["`)
	f.Fuzz(func(t *testing.T, text string) {
		skimmed, whole := Skim(text, func(path []string) bool { return path[0] == "keep" }), Parse(text)
		if !json.Valid([]byte(text)) || len(whole.Problems) > 0 {
			return
		}
		if len(skimmed.Problems) > 0 || len(skimmed.Root.Members()) > 1 || !reflect.DeepEqual(skimmed.Root.Get("keep").Value(), whole.Root.Get("keep").Value()) {
			t.Errorf("got %v with %v", skimmed.Root.Value(), skimmed.Problems)
		}
	})
}

package jsontree

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEditsFollowTheFilesLayout(t *testing.T) {
	deny := func(e *Editor, _ *Node) { e.Append([]string{"p", "deny"}, "x") }
	remove := func(indexes ...int) func(*Editor, *Node) {
		return func(e *Editor, root *Node) {
			for _, i := range indexes {
				e.Remove(root.Children[i])
			}
		}
	}
	for _, test := range []struct {
		before string
		change func(*Editor, *Node)
		after  string
	}{
		{"", deny, "{\n  \"p\": {\n    \"deny\": [\n      \"x\"\n    ]\n  }\n}\n"},
		{`{"a": 1}`, deny, `{"a": 1, "p": {"deny": ["x"]}}`},
		{"{\r\n\t\"p\": {}\r\n}", deny, "{\r\n\t\"p\": {\r\n\t\t\"deny\": [\r\n\t\t\t\"x\"\r\n\t\t]\r\n\t}\r\n}"},
		{"{\n \"p\": {\n  \"deny\": [\"a\"]\n }\n}", deny, "{\n \"p\": {\n  \"deny\": [\"a\", \"x\"]\n }\n}"},
		{"{\"p\": {\"deny\": [\n    \"a\"\n]}}", deny, "{\"p\": {\"deny\": [\n    \"a\",\n    \"x\"\n]}}"},
		{`{"p": {"deny": ["x"]}}`, deny, `{"p": {"deny": ["x"]}}`},
		{`{"p": {"deny": "a"}}`, deny, `{"p": {"deny": ["a", "x"]}}`},
		{"[\n  1,\n  2,\n  3\n]", remove(1), "[\n  1,\n  3\n]"},
		{"[\n  1,\n  2,\n  3\n]", remove(2, 0), "[\n  2\n]"},
		{"[\n  1,\n  2,\n  3\n]", remove(0, 1, 2), "[]"},
		{`{"a": 1, "b": 2}`, func(e *Editor, root *Node) {
			e.Rename(root.Get("a"), "患者")
			e.Replace(root.Get("a"), false)
			e.Set([]string{"c"}, root.Get("b"))
			e.Remove(root.Get("b"))
		}, `{"患者": false, "c": 2}`},
	} {
		tree := Parse(test.before)
		editor := NewEditor(test.before, tree)
		if test.change(editor, tree.Root); editor.Text() != test.after {
			t.Errorf("%q became %q, want %q", test.before, editor.Text(), test.after)
		}
	}
}

func TestRandomChangesMatchAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		model := map[string][]any{"a": {"1", "2", "3"}, "b": {"4"}, "c": {}}
		data, _ := json.MarshalIndent(model, "", []string{"\t", "  "}[random.IntN(2)])
		if random.IntN(3) == 0 {
			data, _ = json.Marshal(model)
		}
		text := string(data)
		tree := Parse(text)
		editor := NewEditor(text, tree)
		for step := range 8 {
			key := []string{"a", "b", "c", "d"}[random.IntN(4)]
			if items := tree.Root.Get(key).Items(); len(items) > 0 && random.IntN(2) == 0 {
				item := items[random.IntN(len(items))]
				editor.Remove(item)
				model[key] = slices.DeleteFunc(model[key], func(v any) bool { return v == item.Str })
			} else {
				value := strings.Repeat("\"", step+1)
				editor.Append([]string{key}, value)
				model[key] = append(model[key], value)
			}
		}
		var got map[string][]any
		if err := json.Unmarshal([]byte(editor.Text()), &got); err != nil || !reflect.DeepEqual(got, model) {
			t.Fatalf("got %s (%v), want %v", editor.Text(), err, model)
		}
		for _, edit := range slices.Backward(editor.Edits()) {
			text = text[:edit.Start] + edit.Text + text[edit.End:]
		}
		if text != editor.Text() {
			t.Fatalf("the edits give %s, want %s", text, editor.Text())
		}
	}
}

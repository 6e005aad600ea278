package jsontree

import "encoding/json"

// Canonical gives a text that is the same for equal values, whatever their layout and the order of their keys.
func (n *Node) Canonical() string {
	text, _ := json.Marshal(n.Value()) // plain values always encode
	return string(text)
}

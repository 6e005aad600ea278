package message

import "strings"

// ForEditor gives the words that an editor shows in place of advice on flags and commands. They are in
// the file "reworded", under the id of the message that they replace, and take the same arguments.
func (m Message) ForEditor() Message {
	reworded := Keyed("reworded", strings.ReplaceAll(m.ID, ".", "-"))
	if !reworded.Known() {
		reworded.ID = m.ID
	}
	for _, arg := range m.args {
		arg.parts = Each(arg.parts, Message.ForEditor)
		reworded.args = append(reworded.args, arg)
	}
	return reworded
}

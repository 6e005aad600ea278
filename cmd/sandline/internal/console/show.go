package console

// Show writes lines that a question will be about. Like a question, they cannot be hidden by
// what a command has done to the terminal. The text must already be escaped.
func (c *Console) Show(text string) {
	if !c.CanAsk() {
		return
	}
	defer c.takeScreen()()
	c.screen.write(text)
}

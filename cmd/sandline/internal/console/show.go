package console

// Show writes lines that a question will be about. Like a question, they cannot be hidden by
// what a command has done to the terminal. The text must already be escaped.
func (c *Console) Show(text string) {
	if !c.CanAsk() {
		return
	}
	lineBreak := c.screen.hold()
	defer c.screen.release()
	c.control(takeOver)
	defer c.control(handBack)
	c.screen.write(lineBreak)
	c.control(clearBelow)
	c.screen.write(text)
}

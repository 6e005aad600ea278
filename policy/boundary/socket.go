package boundary

// ClosedSocket explains why a command could not connect to the Unix socket at a real path.
func (b *Sandbox) ClosedSocket(path string) Access {
	return b.accessOf(b.access.ClosedSocket(path))
}

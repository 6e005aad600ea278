package grant

// hideOwnState keeps every sandbox from the record and the checkpoints. Sessions that were started
// without XDG_STATE_HOME keep theirs in the usual place, so that is hidden too.
func (f *Files) hideOwnState() {
	s := f.access.settings
	f.putDefaults([]string{s.StateDir(), s.UsualStateDir()}, OwnState, f.hidden, f.sealed, f.protected)
}

// OwnState is the default that hides sandline's own state.
const OwnState Default = "own-state"

package config

import "path"

// StateDir is where sandline keeps the record of sessions and the checkpoints.
func (in *Input) StateDir() string {
	if dir, _ := in.Getenv("XDG_STATE_HOME"); IsAbs(dir) {
		return path.Join(dir, "sandline")
	}
	return in.UsualStateDir()
}

// UsualStateDir is StateDir for a start without XDG_STATE_HOME.
func (in *Input) UsualStateDir() string { return path.Join(in.Home, ".local/state/sandline") }

package server

import (
	"os"
)

// makeExecutable lets whoever may read a script run it, as "chmod +x" does.
func makeExecutable(file string) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	return os.Chmod(file, info.Mode()|info.Mode()&0o444>>2)
}

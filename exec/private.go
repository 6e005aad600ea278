package exec

import (
	"os"

	"sandline/policy/message"
)

// makePrivateFolder makes sure that dir is a folder of this user's own. Its name
// is easy to guess, so someone else may have put a link or a folder there first.
func makePrivateFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return message.New("run.is-link").Err()
	case !isOwn(info):
		return message.New("run.not-own").Err()
	}
	return nil
}

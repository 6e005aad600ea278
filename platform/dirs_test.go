package platform

import "testing"

func TestTemporaryFolderOnMacOSIsUnderTmp(t *testing.T) {
	t.Setenv("TMPDIR", "/var/folders/ab/T")
	if _, _, temp := systemDirs("darwin"); temp != "/tmp" {
		t.Errorf("got %s", temp)
	}
}

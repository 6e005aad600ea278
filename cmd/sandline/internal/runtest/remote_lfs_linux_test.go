package runtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const largeFile = "kept by Git LFS\n"

// serveLFS has one object, whatever is asked for.
func serveLFS(w http.ResponseWriter, r *http.Request) {
	var batch struct{ Objects []struct{ OID string } }
	if json.NewDecoder(r.Body).Decode(&batch) != nil || len(batch.Objects) == 0 {
		fmt.Fprint(w, largeFile)
		return
	}
	object := batch.Objects[0].OID
	w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
	fmt.Fprintf(w, `{"objects": [{"oid": %q, "size": %d, "authenticated": true, "actions": {"download": {"href": %q, "header": {"Authorization": %q}}}}]}`,
		object, len(largeFile), "https://"+r.Host+strings.TrimSuffix(r.URL.Path, "batch")+object, r.Header.Get("Authorization"))
}

func TestGitLFSDownloadsAndDoesNotUpload(t *testing.T) {
	need(t, "git-lfs")
	f := newMachine(t).httpsForge(onTheWeb)
	f.write("project/large", largeFile)
	f.host("git lfs install --local; git lfs track large; git add .; git commit -qm large; git config lfs." + f.url + "app.git/info/lfs.access basic").succeeds()
	f.run("git lfs push origin main").ends("exit status 2").says("cannot upload")
	f.run("rm -r large .git/lfs/objects; git checkout -q large; cat large").succeeds().prints(largeFile)
}

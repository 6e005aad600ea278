//go:build projects

package runtest

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
)

// fetched is where .ci/tools keeps the dependency trees.
const fetched = "/var/tmp/sandline-tools"

// An npmRegistry serves the packages of one lock file, from the cache that npm filled for it.
type npmRegistry struct {
	// releases holds each package's entries of the lock file, by version.
	releases map[string]map[string]map[string]any
	// sent holds the address of each archive that was asked for.
	sent sync.Map
}

func newNpmRegistry() *npmRegistry {
	var lock struct{ Packages map[string]map[string]any }
	must(0, json.Unmarshal(must(os.ReadFile(fetched+"/node-tree/project/package-lock.json")), &lock))
	delete(lock.Packages, "")
	r := &npmRegistry{releases: map[string]map[string]map[string]any{}}
	for place, entry := range lock.Packages {
		name := place[strings.LastIndex(place, "node_modules/")+len("node_modules/"):]
		if r.releases[name] == nil {
			r.releases[name] = map[string]map[string]any{}
		}
		r.releases[name][entry["version"].(string)] = entry
	}
	return r
}

func (r *npmRegistry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	name, archive, isArchive := strings.Cut(strings.TrimPrefix(request.URL.Path, "/npm/"), "/-/")
	version := strings.TrimSuffix(strings.TrimPrefix(archive, path.Base(name)+"-"), ".tgz")
	switch entry := r.releases[name][version]; {
	case isArchive && entry != nil:
		r.sent.Store(request.URL.Path, true)
		sum := hex.EncodeToString(must(base64.StdEncoding.DecodeString(strings.TrimPrefix(entry["integrity"].(string), "sha512-"))))
		http.ServeFile(w, request, path.Join(fetched, "node-tree/cache/_cacache/content-v2/sha512", sum[:2], sum[2:4], sum[4:]))
	case !isArchive && r.releases[name] != nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(r.describe(name, request.Host))
	default:
		http.NotFound(w, request)
	}
}

func (r *npmRegistry) describe(name, host string) map[string]any {
	versions, times, latest := map[string]any{}, map[string]string{}, ""
	for version, entry := range r.releases[name] {
		release := maps.Clone(entry)
		delete(release, "optional")
		release["name"] = name
		release["dist"] = map[string]any{"integrity": entry["integrity"], "tarball": "http://" + host + "/npm/" + name + "/-/" + path.Base(name) + "-" + version + ".tgz"}
		versions[version], times[version], latest = release, "2020-01-01T00:00:00.000Z", max(latest, version)
	}
	return map[string]any{"name": name, "versions": versions, "time": times, "dist-tags": map[string]string{"latest": latest}}
}

// takeCount says how many different archives were sent since it was last called.
func (r *npmRegistry) takeCount() (count int) {
	for range r.sent.Range {
		count++
	}
	r.sent.Clear()
	return count
}

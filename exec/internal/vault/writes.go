package vault

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"

	"sandline/policy/credential"
)

// maxQuerySize bounds the body that is read to see whether a request only asks.
const maxQuerySize = 1 << 20

// isPush recognises a git push, which has its own consent and never gets a token from here.
func isPush(r *http.Request) bool { return path.Base(r.URL.Path) == "git-receive-pack" }

// describeWrite shows a request that could change something at a registry or forge, and gives "" for
// one that is known only to read.
func describeWrite(r *http.Request, service credential.Service) (string, error) {
	if service == credential.AnyService {
		return "", nil
	}
	line := r.Method + " " + r.URL.String()
	for name := range r.Header {
		if name == "Upgrade" || strings.Contains(name, "Method") && name != "Access-Control-Request-Method" { // X-HTTP-Method-Override and its kin
			return line + "\n" + name + ": " + r.Header.Get(name), nil
		}
	}
	switch r.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		if !strings.Contains(r.URL.RawQuery, "_method") {
			return "", nil
		}
	}
	query, reads, err := readsByPost(r, service)
	if reads || err != nil {
		return "", err
	}
	return strings.TrimSpace(line + "\n" + query), nil
}

// readsByPost knows the requests that use POST to ask. It also gives the body, if that is short JSON.
func readsByPost(r *http.Request, service credential.Service) (shown string, reads bool, err error) {
	p := r.URL.Path
	// An escaped slash or a dot could make the server see another path than we do.
	plain := r.Method == http.MethodPost && r.URL.RawQuery == "" && r.URL.EscapedPath() == p && path.Clean(p) == p && !strings.Contains(p, ";")
	kind := strings.ToLower(r.Header.Get("Content-Type"))
	switch {
	case service == credential.Registry:
		_, audit, _ := strings.Cut(p, "/-/npm/v1/security/")
		return "", plain && (audit == "advisories/bulk" || audit == "audits/quick" || audit == "audits"), nil
	case kind == "application/x-git-upload-pack-request":
		return "", plain && path.Base(p) == "git-upload-pack" && !isAPI(r), nil
	case !strings.HasPrefix(kind, "application/json") && !strings.HasPrefix(kind, "application/vnd.git-lfs+json") || r.Body == nil:
		return "", false, nil
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxQuerySize+1))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
	if err != nil || len(body) > maxQuerySize || r.Header.Get("Content-Encoding") != "" {
		return "", false, err
	}
	members, wellFormed := membersOf(body)
	switch {
	case !plain || !wellFormed:
	case p == "/graphql" || p == "/api/graphql":
		reads = onlyQueries(members["query"])
		for name := range members {
			reads = reads && (name == "query" || name == "variables" || name == "operationName")
		}
	case strings.HasSuffix(p, "/info/lfs/objects/batch") && !isAPI(r):
		reads = members["operation"] == "download"
	}
	return string(body), reads, nil
}

// isAPI tells a forge's API, some of whose paths end in a name of the caller's choice, from its git server.
func isAPI(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/api/") || strings.HasPrefix(r.URL.Host, "api.") || strings.HasPrefix(r.URL.Host, "uploads.")
}

// membersOf reads a JSON object, with "" for each member that is no string. A name that stands
// twice is a fault, since parsers differ on which counts.
func membersOf(body []byte) (members map[string]string, wellFormed bool) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') || !json.Valid(body) {
		return nil, false
	}
	members = map[string]string{}
	for decoder.More() {
		token, _ := decoder.Token() // the body is valid
		var value any
		name, _ := token.(string)
		if _, twice := members[name]; twice || decoder.Decode(&value) != nil {
			return nil, false
		}
		members[name], _ = value.(string)
	}
	return members, true
}

package credential

import (
	"path"
	"slices"
	"strings"
)

// needs gives, a line each, programs and then where they look for their secrets: the starts of
// variables' names, and stores.
const needs = `aws sam cdk serverless: AWS_ ~/.aws
terraform tofu pulumi: AWS_ ARM_ TF_ PULUMI_ ~/.aws ~/.terraform.d/credentials.tfrc.json
gcloud gsutil bq: CLOUDSDK_ ~/.config/gcloud
az: AZURE_ ~/.azure
kubectl helm: ~/.kube/config
vault: VAULT_ ~/.vault-token
psql pg_dump pg_restore: PG ~/.pgpass
mysql mysqldump: MYSQL_ ~/.my.cnf
npm pnpm yarn bun: NPM_ NODE_AUTH_
twine: TWINE_ ~/.pypirc
poetry: POETRY_ ~/.config/pypoetry/auth.toml
cargo: CARGO_REGISTR
mvn mvnw: MAVEN_ ~/.m2/settings.xml
gradle gradlew: ORG_GRADLE_ ~/.gradle/gradle.properties
bundle gem: BUNDLE_ GEM_ ~/.bundle/config ~/.gem/credentials
composer: COMPOSER_ ~/.config/composer/auth.json
go: ~/.netrc
hf huggingface-cli: HF_ ~/.cache/huggingface/token
wrangler: CLOUDFLARE_
vercel: VERCEL_
stripe: STRIPE_ ~/.config/stripe`

// NeededBy says where a well-known program looks for its secrets: in the variables whose names
// start with one of prefixes, and in stores, whose paths start with "~/".
func NeededBy(program string) (prefixes, stores []string) {
	for line := range strings.Lines(needs) {
		programs, places, _ := strings.Cut(line, ":")
		if !slices.Contains(strings.Fields(programs), path.Base(program)) {
			continue
		}
		for place := range strings.FieldsSeq(places) {
			if place[0] == '~' {
				stores = append(stores, place)
			} else {
				prefixes = append(prefixes, place)
			}
		}
	}
	return prefixes, stores
}

// Mentions reports whether a text holds a variable's name as a whole word.
func Mentions(text, name string) bool {
	isWord := func(c byte) bool { return c == '_' || c >= '0' && c <= '9' || c|' ' >= 'a' && c|' ' <= 'z' }
	for at := 0; name != ""; at++ {
		i := strings.Index(text[at:], name)
		if i < 0 {
			break
		}
		at += i
		if end := at + len(name); (at == 0 || !isWord(text[at-1])) && (end == len(text) || !isWord(text[end])) {
			return true
		}
	}
	return false
}

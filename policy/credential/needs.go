package credential

import (
	"path"
	"strings"
)

// NeededBy says where a well-known program looks for its secrets: in the variables whose names
// start with one of prefixes, and in stores, whose paths start with "~/".
func NeededBy(program string) (prefixes, stores []string) {
	switch path.Base(program) {
	case "aws", "sam", "cdk", "serverless":
		return []string{"AWS_"}, []string{"~/.aws"}
	case "terraform", "tofu", "pulumi":
		return []string{"AWS_", "ARM_", "TF_", "PULUMI_"}, []string{"~/.aws", "~/.terraform.d/credentials.tfrc.json"}
	case "gcloud", "gsutil", "bq":
		return []string{"CLOUDSDK_"}, []string{"~/.config/gcloud"}
	case "az":
		return []string{"AZURE_"}, []string{"~/.azure"}
	case "kubectl", "helm":
		return nil, []string{"~/.kube/config"}
	case "vault":
		return []string{"VAULT_"}, []string{"~/.vault-token"}
	case "psql", "pg_dump", "pg_restore":
		return []string{"PG"}, []string{"~/.pgpass"}
	case "mysql", "mysqldump":
		return []string{"MYSQL_"}, []string{"~/.my.cnf"}
	case "npm", "pnpm", "yarn", "bun":
		return []string{"NPM_", "NODE_AUTH_"}, nil
	case "twine":
		return []string{"TWINE_"}, []string{"~/.pypirc"}
	case "poetry":
		return []string{"POETRY_"}, []string{"~/.config/pypoetry/auth.toml"}
	case "cargo":
		return []string{"CARGO_REGISTR"}, nil
	case "mvn", "mvnw":
		return []string{"MAVEN_"}, []string{"~/.m2/settings.xml"}
	case "gradle", "gradlew":
		return []string{"ORG_GRADLE_"}, []string{"~/.gradle/gradle.properties"}
	case "bundle", "gem":
		return []string{"BUNDLE_", "GEM_"}, []string{"~/.bundle/config", "~/.gem/credentials"}
	case "composer":
		return []string{"COMPOSER_"}, []string{"~/.config/composer/auth.json"}
	case "go":
		return nil, []string{"~/.netrc"}
	case "hf", "huggingface-cli":
		return []string{"HF_"}, []string{"~/.cache/huggingface/token"}
	case "wrangler":
		return []string{"CLOUDFLARE_"}, nil
	case "vercel":
		return []string{"VERCEL_"}, nil
	case "stripe":
		return []string{"STRIPE_"}, []string{"~/.config/stripe"}
	}
	return nil, nil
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

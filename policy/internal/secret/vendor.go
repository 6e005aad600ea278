package secret

import "strings"

// vendorFormats are tokens that name their issuer. Longer prefixes come first.
var vendorFormats = []struct {
	prefix string
	body   int // the fewest bytes after the prefix
	kind   string
}{
	{"sk-ant-", 16, "anthropic-key"},
	{"sk-", 20, "api-key"},
	{"sk_live_", 16, "stripe-key"},
	{"sk_test_", 16, "stripe-key"},
	{"rk_live_", 16, "stripe-key"},
	{"whsec_", 24, "webhook-secret"},
	{"github_pat_", 22, "github-token"},
	{"ghp_", 20, "github-token"},
	{"gho_", 20, "github-token"},
	{"ghu_", 20, "github-token"},
	{"ghs_", 20, "github-token"},
	{"ghr_", 20, "github-token"},
	{"glpat-", 16, "gitlab-token"},
	{"xoxa-", 16, "slack-token"},
	{"xoxb-", 16, "slack-token"},
	{"xoxc-", 16, "slack-token"},
	{"xoxp-", 16, "slack-token"},
	{"xoxs-", 16, "slack-token"},
	{"xapp-", 16, "slack-token"},
	{"AKIA", 16, "aws-access-key"},
	{"ASIA", 16, "aws-access-key"},
	{"AIza", 30, "google-api-key"},
	{"GOCSPX-", 20, "google-client-secret"},
	{"ya29.", 20, "google-access-token"},
	{"npm_", 30, "npm-token"},
	{"pypi-", 40, "pypi-token"},
	{"hf_", 30, "hugging-face-token"},
	{"SG.", 40, "sendgrid-key"},
	{"lin_api_", 30, "linear-key"},
	{"ntn_", 30, "notion-token"},
	{"figd_", 30, "figma-token"},
	{"sbp_", 30, "supabase-token"},
	{"dop_v1_", 40, "digitalocean-token"},
	{"shpat_", 30, "shopify-token"},
	{"sntrys_", 30, "sentry-token"},
	{"sntryu_", 30, "sentry-token"},
	{"ATATT", 40, "atlassian-token"},
	{"hvs.", 24, "vault-token"},
	{"pplx-", 30, "api-key"},
	{"gsk_", 30, "api-key"},
	{"xai-", 30, "api-key"},
	{"tvly-", 24, "api-key"},
	{"ctx7sk-", 24, "api-key"},
	{"eyJ", 40, "signed-token"},
}

const shortestVendorToken = 20

func vendorToken(text string, start, wordEnd int) (Match, bool) {
	if wordEnd-start < shortestVendorToken && !strings.HasPrefix(text[wordEnd:], ".") {
		return Match{}, false
	}
	if text[start] == '-' && start > 0 && text[start-1] == ':' {
		start++ // the default in ${NAME:-value}
	}
	for _, format := range vendorFormats {
		if !strings.HasPrefix(text[start:], format.prefix) {
			continue
		}
		end := wordEnd
		if format.prefix == "eyJ" || strings.HasSuffix(format.prefix, ".") {
			end = skip(text, end, func(c byte) bool { return isWordByte(c) || c == '.' })
		}
		body := text[start+len(format.prefix) : end]
		return Match{Start: start, End: end, Kind: format.kind}, len(body) >= format.body && isTokenBody(body)
	}
	return Match{}, false
}

// isTokenBody tells a token from a name that happens to share its prefix,
// such as npm_config_update_notifier, and from a placeholder.
func isTokenBody(body string) bool {
	return looksRandom(body) || longestRun(body) >= 16 && !isPlaceholder(body)
}

const privateWord = "PRIVATE"

// privateKey matches what lies between the armour lines of a PEM private key.
func privateKey(text string, start, end int) (Match, bool) {
	const header = " KEY-----"
	if text[start:end] != privateWord || !strings.HasPrefix(text[end:], header) {
		return Match{}, false
	}
	from := end + len(header)
	to := skip(text, from, func(c byte) bool { return c != '-' && c != '"' })
	return Match{Start: from, End: to, Kind: "private-key"}, looksRandom(text[from:to])
}

// webhooks are addresses whose path is the credential.
var webhooks = []string{"hooks.slack.com/services/", "discord.com/api/webhooks/", "hooks.zapier.com/hooks/"}

// inURL matches the password or webhook path of a URL whose scheme ends at schemeEnd.
func inURL(text string, _, schemeEnd int) (Match, bool) {
	if !strings.HasPrefix(text[schemeEnd:], "://") {
		return Match{}, false
	}
	start := schemeEnd + len("://")
	for _, hook := range webhooks {
		if strings.HasPrefix(text[start:], hook) {
			from := start + len(hook)
			to := skip(text, from, func(c byte) bool { return isWordByte(c) || c == '/' })
			return Match{Start: from, End: to, Kind: "webhook-address"}, looksRandom(text[from:to])
		}
	}
	authority := text[start:skip(text, start, func(c byte) bool { return c > ' ' && c != '/' && c != '"' })]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return Match{}, false
	}
	user, password, ok := strings.Cut(authority[:at], ":")
	if ok && !looksRandom(user) {
		return Match{Start: start + len(user) + 1, End: start + at, Kind: Password},
			password != user && !strings.HasPrefix(password, "-") && isPassword(password)
	}
	// A lone hexadecimal user name is usually a public project key, as in a Sentry DSN.
	return Match{Start: start, End: start + at, Kind: "token"}, looksRandom(user) && (ok || strings.ToLower(user) != user)
}

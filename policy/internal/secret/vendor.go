package secret

import "strings"

// vendorFormats are tokens that name their issuer. Longer prefixes come first.
var vendorFormats = []struct {
	prefix string
	body   int // the fewest bytes after the prefix
	kind   string
}{
	{"sk-ant-", 16, "an Anthropic key"},
	{"sk-", 20, "an API key"},
	{"sk_live_", 16, "a Stripe key"},
	{"sk_test_", 16, "a Stripe key"},
	{"rk_live_", 16, "a Stripe key"},
	{"whsec_", 24, "a webhook secret"},
	{"github_pat_", 22, "a GitHub token"},
	{"ghp_", 20, "a GitHub token"},
	{"gho_", 20, "a GitHub token"},
	{"ghu_", 20, "a GitHub token"},
	{"ghs_", 20, "a GitHub token"},
	{"ghr_", 20, "a GitHub token"},
	{"glpat-", 16, "a GitLab token"},
	{"xoxa-", 16, "a Slack token"},
	{"xoxb-", 16, "a Slack token"},
	{"xoxc-", 16, "a Slack token"},
	{"xoxp-", 16, "a Slack token"},
	{"xoxs-", 16, "a Slack token"},
	{"xapp-", 16, "a Slack token"},
	{"AKIA", 16, "an AWS access key"},
	{"ASIA", 16, "an AWS access key"},
	{"AIza", 30, "a Google API key"},
	{"GOCSPX-", 20, "a Google client secret"},
	{"ya29.", 20, "a Google access token"},
	{"npm_", 30, "an npm token"},
	{"pypi-", 40, "a PyPI token"},
	{"hf_", 30, "a Hugging Face token"},
	{"SG.", 40, "a SendGrid key"},
	{"lin_api_", 30, "a Linear key"},
	{"ntn_", 30, "a Notion token"},
	{"figd_", 30, "a Figma token"},
	{"sbp_", 30, "a Supabase token"},
	{"dop_v1_", 40, "a DigitalOcean token"},
	{"shpat_", 30, "a Shopify token"},
	{"sntrys_", 30, "a Sentry token"},
	{"sntryu_", 30, "a Sentry token"},
	{"ATATT", 40, "an Atlassian token"},
	{"hvs.", 24, "a Vault token"},
	{"pplx-", 30, "an API key"},
	{"gsk_", 30, "an API key"},
	{"xai-", 30, "an API key"},
	{"tvly-", 24, "an API key"},
	{"ctx7sk-", 24, "an API key"},
	{"eyJ", 40, "a signed token"},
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

// privateKey matches what lies between the armour lines of a PEM private key.
func privateKey(text string, start, end int) (Match, bool) {
	const header = " KEY-----"
	if text[start:end] != "PRIVATE" || !strings.HasPrefix(text[end:], header) {
		return Match{}, false
	}
	from := end + len(header)
	to := skip(text, from, func(c byte) bool { return c != '-' && c != '"' })
	return Match{Start: from, End: to, Kind: "a private key"}, looksRandom(text[from:to])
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
			return Match{Start: from, End: to, Kind: "a webhook address"}, looksRandom(text[from:to])
		}
	}
	authority := text[start:skip(text, start, func(c byte) bool { return c > ' ' && c != '/' && c != '"' })]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return Match{}, false
	}
	user, password, ok := strings.Cut(authority[:at], ":")
	if ok && !looksRandom(user) {
		return Match{Start: start + len(user) + 1, End: start + at, Kind: "a password"},
			password != user && !strings.HasPrefix(password, "-") && isPassword(password)
	}
	// A lone hexadecimal user name is usually a public project key, as in a Sentry DSN.
	return Match{Start: start, End: start + at, Kind: "a token"}, looksRandom(user) && (ok || strings.ToLower(user) != user)
}

package decide

import (
	"net/url"
	"slices"
	"strings"

	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// preapproved holds the documentation sites that WebFetch reads without asking.
var preapproved = []string{
	"agentskills.io", "angular.io", "asp.net", "blazor.net", "bun.sh", "claude.com/docs", "cloud.google.com",
	"code.claude.com", "cypress.io", "d3js.org", "dev.mysql.com", "dev.wix.com/docs", "devcenter.heroku.com",
	"developer.android.com", "developer.apple.com", "developer.mozilla.org", "doc.rust-lang.org", "docs.aws.amazon.com",
	"docs.djangoproject.com", "docs.flutter.dev", "docs.getdbt.com", "docs.netlify.com", "docs.oracle.com",
	"docs.python.org", "docs.spring.io", "docs.stripe.com", "docs.swift.org", "docs.unity.com", "docs.unrealengine.com",
	"dotnet.microsoft.com", "en.cppreference.com", "expressjs.com", "fastapi.tiangolo.com", "flask.palletsprojects.com",
	"getbootstrap.com", "git-scm.com", "github.com/anthropics", "go.dev/doc", "go.dev/ref", "gradle.org", "graphql.org",
	"hibernate.org", "httpd.apache.org", "huggingface.co/docs", "jestjs.io", "jquery.com", "jupyter.org", "keras.io",
	"kotlinlang.org", "kubernetes.io", "laravel.com", "learn.microsoft.com", "matplotlib.org", "maven.apache.org",
	"modelcontextprotocol.io", "nextjs.org", "nginx.org", "nodejs.org", "numpy.org", "pandas.pydata.org",
	"platform.claude.com", "prisma.io", "pytorch.org", "react.dev", "reactnative.dev", "reactrouter.com", "redis.io",
	"redux.js.org", "requests.readthedocs.io", "ruby-doc.org", "scikit-learn.org", "selenium.dev", "spark.apache.org",
	"symfony.com", "tailwindcss.com", "threejs.org", "tomcat.apache.org", "vercel.com/docs", "vuejs.org",
	"webpack.js.org", "wordpress.org/documentation", "www.ansible.com", "www.docker.com", "www.kaggle.com/docs",
	"www.mongodb.com", "www.php.net", "www.postgresql.org", "www.sqlite.org", "www.tensorflow.org", "www.terraform.io",
	"www.typescriptlang.org",
}

func (t *toolCall) fetch(address string) outcome {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return because(unmatched, message.New("decide.no-host"))
	}
	host := rule.NormalHost(u.Hostname())
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask, rule.Allow} {
		if r := t.rules[effect].domain(host); r != nil {
			return byRuleOn(r, host)
		}
	}
	firstName, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if site := strings.ToLower(u.Hostname()); slices.Contains(preapproved, site) || slices.Contains(preapproved, site+"/"+firstName) {
		return because(allowedWithoutRule, message.New("decide.documentation-site", message.Text("host", host)))
	}
	return because(unmatched, message.New("decide.no-rule-for", message.Part("subject", message.Verbatim(host))))
}

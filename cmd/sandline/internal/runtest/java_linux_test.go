package runtest

import (
	"net/http"
	"strings"
	"testing"

	"sandline/platform/platformtest"
)

func TestJavaAsOrdinaryUser(t *testing.T) {
	platformtest.RerunUnprivileged(t, "^TestJavaTool(Runtime|Maven)")
}

// javaMachine serves a Maven repository as https://example.com, and at the returned loopback address.
func javaMachine(t *testing.T) (m *machine, local string) {
	need(t, "java", "keytool")
	m = newMachine(t)
	m.write("served/com/example/dep/1/dep-1.pom", `<project><modelVersion>4.0.0</modelVersion>
		<groupId>com.example</groupId><artifactId>dep</artifactId><version>1</version><packaging>pom</packaging>
		<name>inherited</name><properties><word>fetched</word></properties></project>`)
	m.write("served/com/example/dep/1/dep-1.jar", "fetched")
	files := http.FileServer(http.Dir(m.path("served"))).ServeHTTP
	m.playInternet(files)
	server := m.serve(files)
	m.allowHosts("example.com", server.Listener.Addr().String())
	m.host("keytool -importcert -noprompt -file ~/ca.pem -keystore ~/trusted -storepass password").succeeds()
	// Java takes the home folder from the user database, and not from HOME.
	m.env = append(m.env, "CLAUDE_CODE_TMPDIR="+m.path("it's a tmp"), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -Duser.home="+m.path("home")+
		" -Djavax.net.ssl.trustStore="+m.path("home/trusted")+" -Djavax.net.ssl.trustStorePassword=password")
	return m, server.URL
}

func (o outcome) isQuiet() {
	o.m.Helper()
	if strings.Contains(o.stderr, "sandline:") {
		o.m.Errorf("want no note, got:\n%s", o.stderr)
	}
}

func TestJavaToolRuntime(t *testing.T) {
	m, local := javaMachine(t)
	m.write("project/Try.java", `public class Try { public static void main(String[] hosts) throws Exception {
		java.io.File.createTempFile("try", null).delete();
		for (String host : hosts)
			System.out.println(new String(java.net.URI.create(host + "/com/example/dep/1/dep-1.jar").toURL().openStream().readAllBytes()));
	}}`)
	m.run("java Try.java http://example.com https://example.com " + local).succeeds().prints(strings.Repeat("fetched\n", 3)).isQuiet()
}

func TestJavaToolMaven(t *testing.T) {
	need(t, "mvn")
	m, local := javaMachine(t)
	m.write("project/pom.xml", `<project><modelVersion>4.0.0</modelVersion>
		<parent><groupId>com.example</groupId><artifactId>dep</artifactId><version>1</version><relativePath/></parent>
		<artifactId>app</artifactId><packaging>pom</packaging><name>${word}</name></project>`)
	m.write("project/settings.xml", `<settings><mirrors><mirror><id>only</id><mirrorOf>*</mirrorOf><url>${env.FROM}</url></mirror></mirrors></settings>`)
	build := func(from string) string {
		return "FROM=" + from + ` mvn -B -s settings.xml -Dmaven.repo.local="$(mktemp -d -p "$PWD")" validate >log || cat log; grep -o 'Building fetched\|BUILD.*' log`
	}
	const want = "Building fetched\nBUILD SUCCESS\n"
	m.host(build(local)).succeeds().prints(want)
	m.run(build(local)).succeeds().prints(want).isQuiet()
	m.run(build("https://example.com")).succeeds().prints(want).isQuiet()
}

func TestJavaToolGradle(t *testing.T) {
	need(t, "gradle")
	m, _ := javaMachine(t)
	m.write("project/settings.gradle", "")
	m.write("project/build.gradle", `repositories { maven { url = 'https://example.com' } }
		configurations { wanted }
		dependencies { wanted 'com.example:dep:1@jar' }
		task('show') { doLast { println configurations.wanted.singleFile.text } }`)
	m.env = append(m.env, "GRADLE_USER_HOME="+m.path("project/cache"))
	m.run("gradle -q show").succeeds().prints("fetched\n").isQuiet()
}

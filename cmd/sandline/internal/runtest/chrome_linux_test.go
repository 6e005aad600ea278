package runtest

import "testing"

func TestRunGivesChromeAFolderForItsProfiles(t *testing.T) {
	m := newMachine(t)
	m.write("home/.config/google-chrome/Default/Cookies", "cookie")
	m.run(`mkdir -p "$CHROME_CONFIG_HOME/google-chrome" && ls "$CHROME_CONFIG_HOME/google-chrome"; echo "${CHROME_CONFIG_HOME#$TMPDIR}"`).prints("/chrome\n")
	m.env = append(m.env, "CHROME_CONFIG_HOME="+m.path("project/profiles"))
	m.run("echo $CHROME_CONFIG_HOME").prints(m.path("project/profiles") + "\n")
}

package report

import (
	"fmt"
	"strings"

	doc "sandline/policy/internal/document"
)

// The diagram is a column of lanes, each from Claude Code through one way of acting to what that
// reaches. It shows no text from the settings, so every label is known to fit.
const (
	diagramWidth, diagramHeight = 880, 404
	agentWidth                  = 146
	zoneLeft                    = 182
	actorLeft, actorWidth       = 200, 290
	reachLeft, reachWidth       = 530, 332
	laneHeight                  = 56
)

type canvas struct{ strings.Builder }

func (c *canvas) text(class string, x, y int, text string) {
	fmt.Fprintf(c, "<text class=%q x=\"%d\" y=\"%d\">%s</text>\n", class, x, y, doc.Escape(text))
}

func (c *canvas) rectangle(class string, x, y, width, height int) {
	fmt.Fprintf(c, "<rect class=%q x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n", class, x, y, width, height)
}

// A label is a name with a note below it.
type label struct{ name, note string }

func (c *canvas) box(class string, x, y, width, height int, l label) {
	c.rectangle(class, x, y, width, height)
	c.text("name", x+width/2, y+height/2-4, l.name)
	c.text("note", x+width/2, y+height/2+15, l.note)
}

func (c *canvas) arrowRight(from, to, y int) {
	fmt.Fprintf(c, "<path class=\"arrow\" d=\"M%d %dH%dm-6 -5l6 5l-6 5\"/>\n", from, y, to-2)
}

func (c *canvas) zone(class string, top, height int, name string) {
	fmt.Fprintf(c, "<g class=%q>\n", strings.Fields(class)[0])
	c.rectangle("zone "+class, zoneLeft, top, diagramWidth-zoneLeft-2, height)
	c.text("zone-name", actorLeft, top+23, name)
	c.WriteString("</g>\n")
}

func (c *canvas) lane(top int, actor label, tone doc.Tone, reaches label) {
	c.arrowRight(agentWidth+1, actorLeft, top+laneHeight/2)
	c.box("box", actorLeft, top, actorWidth, laneHeight, actor)
	c.arrowRight(actorLeft+actorWidth, reachLeft, top+laneHeight/2)
	c.box("toned "+string(tone), reachLeft, top, reachWidth, laneHeight, reaches)
}

func (p page) diagram() string {
	var c canvas
	fmt.Fprintf(&c, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", diagramWidth, diagramHeight,
		doc.Escape(p.say("The boundary. The lists below say the same in words.", "境界の図。同じ内容を、続く一覧で説明しています。")))
	p.drawSandbox(&c)
	c.zone("neutral unwalled", 126, 240, p.say("Outside the sandbox", "サンドボックスの外"))
	c.box("box", 1, 36, agentWidth, 262+laneHeight-4, label{"Claude Code", p.say("on this computer", "このコンピュータ上")})
	p.drawOutside(&c)
	c.WriteString(`<path class="arrow" d="M74 350V388H196m-6 -5l6 5l-6 5"/>` + "\n")
	c.text("zone-name", actorLeft+4, 393, p.say("To the model's provider: everything the agent reads", "モデルの提供元へ: エージェントが読んだ内容はすべて送信されます"))
	return c.String() + "</svg>\n"
}

func (p page) wholeAccount(note string) label {
	return label{p.say("All that the user's account can reach", "ユーザーの権限で届くすべて"), note}
}

func (p page) drawSandbox(c *canvas) {
	commands := label{p.say("Shell commands", "シェルコマンド"), p.say("and the programs they start", "起動されるプログラムを含む")}
	if !p.Sandbox.On {
		c.zone("danger unwalled", 2, 106, p.say("No sandbox", "サンドボックスなし"))
		c.lane(36, commands, doc.Danger, p.wholeAccount(p.say("once the command is allowed or approved", "コマンドが許可または承認された場合")))
		return
	}
	tally := func(entries []entry, status string) (n int) {
		for _, e := range entries {
			if e.Status == status {
				n += len(e.Subjects)
			}
		}
		return n
	}
	open := func(entries []entry) bool { return entries[len(entries)-1].Status == "open" }
	tone := doc.Good
	writes := p.say("Writes to ", "書き込み ") + p.count(tally(p.Write.Commands, "open"), "place", "%d か所")
	hosts := p.say("reaches ", "接続先 ") + p.count(tally(p.Connect.Commands, "open"), "host", "%d 件")
	reads := p.say("reads all but ", "読み取りは ") + p.count(tally(p.Read.Commands, "blocked"), "hidden path", "%d 件のパスを除くすべて")
	if open(p.Write.Commands) {
		tone, writes, reads = doc.Danger, p.say("Writes anywhere", "書き込み制限なし"), p.say("reads everything", "読み取り制限なし")
	}
	if open(p.Connect.Commands) {
		tone, hosts = doc.Danger, p.say("reaches any host", "接続先の制限なし")
	}
	c.zone("good", 2, 106, p.say("Sandbox, enforced by the operating system", "サンドボックス（OS が強制）"))
	c.lane(36, commands, tone, label{writes + p.say(", ", "、") + hosts, reads})
}

func (p page) drawOutside(c *canvas) {
	c.lane(160, label{p.say("File and web tools", "ファイルツール、Web ツール"), "Read, Edit, Write, WebFetch"}, doc.Neutral,
		label{p.say("What permission rules allow", "権限ルールが許す範囲"), p.say("or a person approves", "または人が承認した範囲")})

	none := label{p.say("Nothing", "なし"), p.say("these settings leave no such route", "この設定では該当しません")}
	tone, retry := p.status(p.Sandbox.Retry)
	reaches := p.wholeAccount(p.say("Retry: ", "再実行: ") + retry)
	switch excluded := len(p.Sandbox.Excluded); {
	case !p.Sandbox.On:
		tone, reaches = doc.Neutral, label{p.say("Not applicable", "該当なし"), p.say("there is no sandbox to leave", "サンドボックスが無効です")}
	case excluded > 0:
		reaches.note += " · " + p.count(excluded, "exclusion", "除外 %d 件")
		if tone == doc.Good {
			tone = doc.Caution
		}
	case p.Sandbox.Retry == "blocked":
		reaches = none
	}
	c.lane(228, label{p.say("Commands that leave it", "サンドボックスを出るコマンド"), p.say("retried or excluded", "再実行または除外")}, tone, reaches)

	tone, reaches = doc.Good, none
	if len(p.Outside) > 0 {
		tone, reaches = doc.Danger, p.wholeAccount(p.sayf("%d configured, and no rule limits them", "%d 件の設定があり、ルールの制限を受けません", len(p.Outside)))
	}
	c.lane(296, label{p.say("Hooks, MCP servers, plugins", "フック、MCP サーバー、プラグイン"), p.say("started by Claude Code", "Claude Code が起動")}, tone, reaches)
}

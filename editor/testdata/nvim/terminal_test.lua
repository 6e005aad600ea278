local t = require("helper")

t.write(t.settings, '{"sandbox": {"enabled": true, "filesystem": {"allowWrite": ["~/cache"]}}}')
vim.fn.mkdir("../cache")
vim.o.columns = 500

local function exists(file) return vim.uv.fs_stat(file) ~= nil end

vim.cmd("SandlineTerminal")
t.await_text("(sandline)")
vim.fn.chansend(vim.bo.channel, "touch inside ../outside ../cache/untrusted; echo status=$?\n")
t.await_text("status=1")
t.equal({ exists("inside"), exists("../outside"), exists("../cache/untrusted") }, { true, false, false })
vim.cmd("bwipeout!")

vim.cmd("SandlineTerminal! touch ../cache/trusted; echo status=$?")
t.await_text("status=0")
t.equal(exists("../cache/trusted"), true)
vim.cmd("bwipeout!")

vim.cmd("SandlineTerminal x=`touch ../substituted`; echo status=$?")
t.await_text("status=1")
t.equal(exists("../substituted"), false)

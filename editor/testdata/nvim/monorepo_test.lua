-- A package is checked while closed, and a file in it chooses its settings.
local t = require("helper")

local package = "packages/api/"
vim.fn.mkdir(".git")
vim.fn.mkdir(package .. ".claude", "p")
t.write(package .. t.settings, '{"permissions": {"allow": ["Bash(curl *)"]}}')
t.write(package .. "patients.csv", "names")
vim.o.columns = 500

t.open('{"sandbox": {"enabled": true, "failIfUnavailable": true}}')
t.await("the package's finding", function()
  return vim.iter(vim.diagnostic.get()):find(function(found)
    return found.code == "broad-allow" and vim.api.nvim_buf_get_name(found.bufnr):find(package, 1, true)
  end)
end)

vim.cmd.edit(package .. "patients.csv")
vim.cmd("SandlineDeny")
t.await("the saved rule", function() return t.read(package .. t.settings):find("Read(/patients.csv)", 1, true) end)
t.equal(t.read(t.settings):find("patients", 1, true), nil)

vim.cmd("SandlineTerminal cat patients.csv; echo status=$?")
t.await_text("status=1")
t.equal(vim.b.term_title, "Sandboxed: packages/api")
t.equal(#vim.lsp.get_clients({ name = "sandline" }), 1)

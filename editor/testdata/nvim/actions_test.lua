-- Each fix for Bash(curl *), behind text whose length differs in bytes, UTF-16 units and characters.
local t = require("helper")

local retry = "Bash(dangerouslyDisableSandbox:true)"
local other_rule = "Read(./資料/🔒.md)"
local permissions = '  "permissions": {"allow": ["' .. other_rule .. '", "Bash(curl *)"]}\n}'
local sandbox_on = '{\n  "sandbox": {"enabled": true, "failIfUnavailable": true},\n' .. permissions
local sandbox_off = "{\n" .. permissions

local function denies_curl(settings)
  t.equal(settings.permissions.allow, { other_rule })
  t.equal(settings.permissions.deny, { "Bash(curl *)" })
end

local cases = {
  { sandbox_on, "unsandboxed-retry", retry, function(settings)
    t.equal(settings.permissions, { allow = { other_rule, "Bash(curl *)" }, ask = { retry } })
  end },
  { sandbox_on, "unsandboxed-retry", "allowUnsandboxedCommands", function(settings)
    t.equal(settings.sandbox, { enabled = true, failIfUnavailable = true, allowUnsandboxedCommands = false })
  end },
  { sandbox_on, "unsandboxed-retry", "deny", denies_curl },
  { sandbox_off, "broad-allow", "deny", denies_curl },
  { sandbox_off, "broad-allow", "Turn on the sandbox", function(settings)
    t.equal(settings.sandbox.enabled, true)
  end },
}

local function apply_fix(title)
  local before, offered = t.text(), {}
  vim.ui.select = function(choices, _, choose)
    offered = vim.tbl_map(function(choice) return choice.action.title end, choices)
    choose(vim.iter(choices):find(function(choice) return choice.action.title:find(title, 1, true) end))
  end
  vim.lsp.buf.code_action({ context = { only = { "quickfix" } } })
  t.await("the menu", function() return #offered > 0 end)
  t.contains(table.concat(offered, "\n"), title)
  t.await("the edit", function() return t.text() ~= before end)
end

local function play(text, check, title, inspect)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text, "\n"))
  local found = t.await(check, function() return t.diagnostic(check) end)
  t.equal(found.source, "sandline")
  t.equal(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {}), { '"Bash(curl *)"' })

  t.move_to("curl")
  apply_fix(title)
  t.await(check .. " to clear", function() return #vim.diagnostic.get(0, { severity = { min = "WARN" } }) == 0 end)
  vim.cmd("silent write")
  inspect(vim.json.decode(t.read(t.settings)))
end

for _, encoding in ipairs({ "utf-8", "utf-16" }) do
  vim.lsp.config("sandline", { capabilities = { general = { positionEncodings = { encoding } } } })
  local client = t.open("{}")
  t.equal(client.offset_encoding, encoding)
  for _, case in ipairs(cases) do
    play(unpack(case))
  end
  client:stop()
  t.await("the server to stop", function() return #vim.lsp.get_clients({ name = "sandline" }) == 0 end)
  vim.cmd("bwipeout")
end

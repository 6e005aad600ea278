local M = {}

M.settings = ".claude/settings.json"

-- A script has nobody to answer a dialog, so each is dismissed.
vim.fn.inputlist = function() return 0 end
vim.ui.select = function(_, _, choose) choose(nil) end

--- Waits for a condition and returns its value. On giving up it shows the buffer and its diagnostics.
function M.await(what, condition)
  local value
  vim.wait(120000, function()
    value = condition()
    return value and true or false
  end, 10)
  if not value then
    error(("gave up waiting for %s\n%s\n%s"):format(what, M.text(), vim.inspect(vim.diagnostic.get(0))), 2)
  end
  return value
end

function M.equal(got, want)
  if not vim.deep_equal(got, want) then
    error(("got %s, want %s"):format(vim.inspect(got), vim.inspect(want)), 2)
  end
end

function M.contains(text, part)
  if not text:find(part, 1, true) then
    error(("%q is not in:\n%s"):format(part, text), 2)
  end
end

function M.text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

function M.await_text(part)
  M.await(part, function() return M.text():find(part, 1, true) end)
end

function M.write(file, text)
  vim.fn.writefile(vim.split(text, "\n"), file)
end

function M.read(file)
  return table.concat(vim.fn.readfile(file), "\n")
end

--- Edits the project's settings, which hold this text, and returns the attached client.
function M.open(text)
  M.write(M.settings, text)
  vim.cmd.edit(M.settings)
  return M.await("the server to attach", function() return vim.lsp.get_clients({ bufnr = 0, name = "sandline" })[1] end)
end

function M.diagnostic(check)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic) return diagnostic.code == check end)
end

--- Puts the cursor on the last character of a text.
function M.move_to(text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search("\\V" .. text, "ce") > 0, text .. " is not in the buffer")
end

return M

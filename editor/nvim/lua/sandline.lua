local M = {}

--- The folder that Claude Code would start in: the nearest with settings or a repository.
--- The home folder's .claude holds the user's settings, and makes no project.
function M.root(buffer)
  local file = vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) or ""
  local found = vim.fs.find({ ".claude", ".mcp.json", ".git" }, {
    path = file ~= "" and vim.fs.dirname(file) or vim.fn.getcwd(),
    upward = true,
    stop = vim.uv.os_homedir(),
  })[1]
  return found and vim.fs.dirname(found) or vim.fn.getcwd()
end

--- Runs one of the server's commands for the current project, starting the server if need be.
local function execute(command, argument, on_result)
  local root = M.root(0)
  local config = vim.tbl_extend("force", vim.lsp.config.sandline, { root_dir = root })
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }) or -1)
  if not client or not vim.wait(30000, function() return client.initialized end) then
    return vim.notify("sandline: the server did not start; see :checkhealth vim.lsp", vim.log.levels.ERROR)
  end
  argument.folder = root
  client:request("workspace/executeCommand", { command = command, arguments = { argument } }, function(failure, result)
    if failure then
      return vim.notify("sandline: " .. failure.message, vim.log.levels.ERROR)
    end
    on_result(result)
  end)
end

local function edited_buffers(result)
  if not result.applied then
    vim.notify("sandline: the settings already say so")
    return {}
  end
  return vim.tbl_map(vim.uri_to_bufnr, result.files)
end

local function show_unsaved(buffer)
  if vim.fn.bufwinid(buffer) == -1 then
    vim.cmd.sbuffer(buffer)
  end
  vim.notify("sandline: write this file for the change to take effect")
end

function M.terminal(call)
  local root = M.root(0)
  local argv = { vim.lsp.config.sandline.cmd[1] }
  vim.list_extend(argv, call.args == "" and { "shell" } or { "run", "-c", call.args })
  if call.bang then
    table.insert(argv, "--trust")
  end
  vim.cmd.new({ mods = call.smods })
  vim.fn.jobstart(argv, { term = true, cwd = root })
  vim.cmd.startinsert()
end

function M.explain(call)
  execute("sandline.explain", { command = call.args, quiet = true }, function(result)
    vim.notify(result.text)
  end)
end

--- Saves the edit, since Claude Code reads only what is saved, but never the user's own unsaved work.
function M.deny(call)
  local path = call.args ~= "" and vim.fn.fnamemodify(call.args, ":p") or vim.api.nvim_buf_get_name(0)
  local unsaved = {}
  for _, info in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    unsaved[info.bufnr] = true
  end
  execute("sandline.denyPath", { path = path }, function(result)
    for _, buffer in ipairs(edited_buffers(result)) do
      if unsaved[buffer] then
        show_unsaved(buffer)
      else
        vim.api.nvim_buf_call(buffer, vim.cmd.update)
      end
    end
  end)
end

function M.harden()
  execute("sandline.harden", {}, function(result)
    vim.iter(edited_buffers(result)):each(show_unsaved)
  end)
end

function M.report(call)
  execute("sandline.report", { format = "markdown" }, function(result)
    vim.cmd.new({ mods = call.smods })
    vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(result.text, "\n"))
    vim.cmd("setlocal buftype=nofile bufhidden=wipe nomodeline nomodifiable filetype=markdown")
  end)
end

return M

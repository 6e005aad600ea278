local M = {}

local function translate(text)
  local locale = vim.iter({ "SANDLINE_LANG", "LC_ALL", "LC_MESSAGES", "LANG" }):map(function(name) return vim.env[name] end):next()
  local bundle = vim.api.nvim_get_runtime_file("l10n/sandline." .. (locale or ""):match("^%a*") .. ".json", false)[1]
  return bundle and vim.json.decode(table.concat(vim.fn.readfile(bundle)))[text] or text
end

local function say(text, level)
  vim.notify("sandline: " .. text, level)
end

--- The buffer's file, or else the current directory. It chooses the project.
local function at_hand(buffer)
  local file = vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) or ""
  return file ~= "" and file or vim.fn.getcwd()
end

--- The workspace folder: the repository, or else the outermost folder with settings. The server
--- finds the projects in it. The home folder's .claude holds the user's settings, and makes none.
function M.root(buffer)
  local where = { path = at_hand(buffer), upward = true, stop = vim.uv.os_homedir(), limit = math.huge }
  local found = vim.fs.find(".git", where)[1] or vim.iter(vim.fs.find(".claude", where)):last()
  return found and vim.fs.dirname(found) or vim.fn.getcwd()
end

--- Sends a request, starting the server if need be.
local function request(method, params, on_result)
  local config = vim.tbl_extend("force", vim.lsp.config.sandline, { root_dir = M.root(0) })
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }) or -1)
  if not client or not vim.wait(30000, function() return client.initialized end) then
    return say(translate("the server did not start; see :checkhealth vim.lsp"), vim.log.levels.ERROR)
  end
  client:request(method, params, function(failure, result)
    if failure then
      return say(failure.message, vim.log.levels.ERROR)
    end
    on_result(result)
  end)
end

local function execute(command, argument, on_result)
  argument.at = at_hand(0)
  request("workspace/executeCommand", { command = command, arguments = { argument } }, on_result)
end

local function show_unsaved(buffer)
  if vim.fn.bufwinid(buffer) == -1 then
    vim.cmd.sbuffer(buffer)
  end
  say(translate("write this file for the change to take effect"))
end

local function edited_buffers(edit)
  return vim.iter(edit.documentChanges or {}):map(function(change)
    return change.textDocument and vim.uri_to_bufnr(change.textDocument.uri)
  end):totable()
end

--- The title of the change that the user is to read before it is saved.
local under_review

--- Saves the server's edit, since Claude Code reads only what is saved, but never the user's own unsaved work.
function M.apply_edit(failure, params, context)
  local buffers, keep = edited_buffers(params.edit), {}
  for _, buffer in ipairs(buffers) do
    keep[buffer] = vim.bo[buffer].modified or params.label == under_review
  end
  under_review = nil
  local result = vim.lsp.handlers["workspace/applyEdit"](failure, params, context)
  for _, buffer in ipairs(result.applied and buffers or {}) do
    if keep[buffer] then
      show_unsaved(buffer)
    else
      vim.api.nvim_buf_call(buffer, vim.cmd.update)
    end
  end
  return result
end

local function report_edit(result)
  if not result.applied then
    say(translate("there is nothing to change"))
  end
  vim.iter(result.notes or {}):each(say)
end

--- Makes a change and leaves it unsaved.
local function propose(command)
  local at = at_hand(0)
  execute(command, { preview = true }, function(preview)
    under_review = preview.title
    request("workspace/executeCommand", { command = command, arguments = { { at = at, reviewed = preview.id } } }, report_edit)
  end)
end

local function show_text(call, text, filetype)
  vim.cmd.new({ mods = call.smods })
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text, "\n"))
  vim.cmd("setlocal buftype=nofile bufhidden=wipe nomodeline nomodifiable filetype=" .. filetype)
end

local function open_terminal(call, subcommand, arguments)
  request("sandline/project", { path = at_hand(0) }, function(project)
    local argv = { vim.lsp.config.sandline.cmd[1], subcommand, call.bang and "--trust" or nil }
    vim.cmd.new({ mods = call.smods })
    vim.fn.jobstart(vim.list_extend(argv, arguments), { term = true, cwd = vim.uri_to_fname(project.uri) })
    vim.b.term_title = translate("Sandboxed: %s"):format(project.name)
    vim.cmd.startinsert()
  end)
end

function M.terminal(call)
  if call.args == "" then
    return open_terminal(call, "shell", {})
  end
  open_terminal(call, "run", { "-c", call.args })
end

function M.claude(call)
  open_terminal(call, "claude", vim.list_extend({ "--" }, call.fargs))
end

function M.explain(call)
  execute("sandline.explain", { command = call.args, quiet = true }, function(result)
    vim.notify(result.text)
  end)
end

--- Reads "read|write|connect TARGET", as the command line takes it.
local function action_and_target(call)
  local action, target = call.args:match("^(%a+)%s+(.+)")
  if action == "read" or action == "write" then
    return { action = action, target = vim.fn.fnamemodify(target, ":p") }
  end
  return (action == "connect" or action == "cache") and { action = action, target = target } or nil
end

function M.allow(call)
  execute("sandline.allow", action_and_target(call) or { action = call.args }, report_edit)
end

function M.deny(call)
  local argument = action_and_target(call)
  if argument then
    return execute("sandline.deny", argument, report_edit)
  end
  local path = call.args ~= "" and vim.fn.fnamemodify(call.args, ":p") or vim.api.nvim_buf_get_name(0)
  execute("sandline.denyPath", { path = path }, report_edit)
end

function M.harden() propose("sandline.harden") end

function M.init() propose("sandline.init") end

function M.tidy() propose("sandline.tidy") end

function M.report(call)
  execute("sandline.report", { format = "markdown" }, function(result) show_text(call, result.text, "markdown") end)
end

function M.access(call)
  local path = call.args ~= "" and vim.fn.fnamemodify(call.args, ":p") or at_hand(0)
  request("sandline/access", { paths = { path } }, function(answers) say(answers[1].message) end)
end

--- Lists the boundary in the quickfix window, where Enter leads to each rule.
function M.boundary()
  request("sandline/boundary", { at = at_hand(0) }, function(boundary)
    local items = { boundary.note and { text = boundary.note } or nil }
    local function add(rows, indent)
      for _, row in ipairs(rows or {}) do
        local at = row.location
        table.insert(items, {
          text = indent .. vim.trim(row.label .. "  " .. (row.description or "")),
          filename = at and vim.uri_to_fname(at.uri),
          lnum = at and at.range.start.line + 1,
        })
        add(row.rows, indent .. "  ")
      end
    end
    add(vim.tbl_filter(function(section) return section.rows end, boundary.sections), "")
    local function lines(range)
      return vim.iter(items):slice(range.start_idx, range.end_idx):map(function(item) return item.text end):totable()
    end
    vim.fn.setqflist({}, " ", { title = "sandline: " .. boundary.name, items = items, quickfixtextfunc = lines })
    vim.cmd.copen()
  end)
end

function M.history(call)
  execute("sandline.history", {}, function(result) show_text(call, result.text, "text") end)
end

return M

-- Drives Neovim's own client against main.cu, and exits with 1 if anything is amiss.

local function has_faults(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end, 10), vim.inspect(vim.diagnostic.get(0)))
  return vim.diagnostic.get(0)
end

local function ask(method, params)
  local _, response = next(assert(vim.lsp.buf_request_sync(0, method, params, 120000)))
  return assert(response.result, vim.inspect(response))
end

local function test()
  vim.cmd("edit main.cu")
  local fault = has_faults(1)[1]
  local line = vim.fn.getline(fault.lnum + 1)
  assert(line:sub(fault.col + 1, fault.end_col) == "host", vim.inspect(fault))

  vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
  local here = vim.lsp.util.make_position_params(0, "utf-16")
  assert(ask("textDocument/hover", here).contents.value:find("winner"))
  assert(ask("textDocument/definition", here)[1].range.start.line == 0)
  local item = ask("textDocument/prepareCallHierarchy", here)[1]
  assert(ask("callHierarchy/incomingCalls", { item = item })[1].from.name == "both")

  -- Neovim sends only the range that has changed.
  vim.api.nvim_buf_set_text(0, fault.lnum, fault.col, fault.lnum, fault.end_col, { "int" })
  has_faults(0)
  vim.api.nvim_buf_set_text(0, fault.lnum, fault.col, fault.lnum, fault.col + 3, { "host" })
  has_faults(1)

  local range = { start = here.position, ["end"] = here.position }
  local fix = ask("textDocument/codeAction", { textDocument = here.textDocument, range = range, context = { diagnostics = {} } })[1]
  vim.lsp.util.apply_workspace_edit(fix.edit, "utf-16")
  has_faults(0)
  vim.cmd("write")
end

local passed, why = xpcall(test, debug.traceback)
io.stderr:write(why or "")
vim.cmd(passed and "quitall!" or "cquit 1")

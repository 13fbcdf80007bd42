--- Which server a file belongs to, also if its filetype is none that starts one.
local M = {}

local SETTINGS = { 'cllint.toml', 'compile_flags.txt' }

---@param path string
---@return vim.lsp.Client?
local function client_around(path)
  return vim.iter(vim.lsp.get_clients({ name = 'cllint' })):find(function(client)
    return not client:is_stopped() and client.root_dir and vim.fs.relpath(client.root_dir, path)
  end)
end

--- The folder that the server checks. It is never the whole home folder.
---@param buffer integer
---@return string?
function M.root(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  if path == '' then
    return nil
  end
  -- A second server for a folder within would report its files again.
  local running = client_around(path)
  local marked = vim.fs.root(buffer, { SETTINGS[1], SETTINGS[2], '.git' })
  local folders =
    { running and running.root_dir or marked or vim.fn.getcwd(), vim.fs.dirname(path) }
  return vim.iter(folders):find(function(folder)
    return vim.fs.relpath(folder, path) and not vim.fs.relpath(folder, vim.fs.normalize('~'))
  end)
end

--- Attaches a running server to its settings, and to any file that a kernel includes.
---@param buffer integer
function M.adopt(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= '' then
    return
  end
  local path = vim.api.nvim_buf_get_name(buffer)
  local client = path ~= '' and client_around(path)
  if not client or client.attached_buffers[buffer] or vim.bo[buffer].filetype == 'lisp' then
    return
  end
  if vim.list_contains(SETTINGS, vim.fs.basename(path)) then
    vim.lsp.buf_attach_client(buffer, client.id)
    return
  end
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request('cllint/isIncluded', { uri = vim.uri_from_bufnr(buffer) }, function(_, is_included)
    if is_included and vim.api.nvim_buf_is_loaded(buffer) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end)
end

return M

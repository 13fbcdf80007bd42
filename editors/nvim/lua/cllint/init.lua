--- What the plugin does when a file opens, and what it knows about each.
local M = {}

---@class cllint.Status
---@field uri string
---@field targets string[]
---@field variant? string

---@type table<string, cllint.Status>
local statuses = {}

---@param status cllint.Status
function M.remember_status(status)
  statuses[status.uri] = status
  vim.cmd.redrawstatus()
end

--- The targets that a buffer is checked against, or the variant that is shown, for a status line.
---@param buffer? integer The current one by default.
---@return string
function M.status(buffer)
  local status = statuses[vim.uri_from_bufnr(buffer or 0)]
  return status and (status.variant or table.concat(status.targets, ', ')) or ''
end

--- The server's binary as configured, and what to do if it is missing.
---@return string? binary Nil if `cmd` is a function.
---@return string? problem
function M.binary()
  local command = vim.lsp.config.cllint.cmd
  local binary = type(command) == 'table' and command[1] or nil
  if binary and vim.fn.executable(binary) == 0 then
    local advice = "Put it on PATH, or name it: vim.lsp.config('cllint', { cmd = { PATH, 'lsp' } })"
    return binary, ('`%s` was not found. %s'):format(binary, advice)
  end
  return binary, nil
end

---@param buffer integer
function M.on_filetype(buffer)
  local _, problem = M.binary()
  if problem and vim.bo[buffer].filetype == 'opencl' then
    vim.notify_once('cllint: ' .. problem, vim.log.levels.WARN)
  end
  if vim.g.cllint_treesitter ~= false and require('cllint.filetype').may_hold_kernel(buffer) then
    require('cllint.treesitter').highlight(buffer)
  end
end

return M

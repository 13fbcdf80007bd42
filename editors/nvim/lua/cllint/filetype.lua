--- Tells kernels from other text. `.cl` is also the extension of Common Lisp.
local M = {}

--- The languages whose strings the server searches for kernels.
M.hosts = { 'python', 'c', 'cpp', 'rust', 'java' }

--- A Lisp file opens with a comment, a form or a reader macro, and C can start with none of them.
---@param buffer? integer
---@return 'lisp'|'opencl'
function M.of_cl_file(buffer)
  local lines = buffer and vim.api.nvim_buf_get_lines(buffer, 0, 100, false) or {}
  local start = table.concat(lines, '\n'):match('%S%S?') or ''
  return (start:match('^[;(]') or start:match('^#[|+!-]')) and 'lisp' or 'opencl'
end

--- Whether a header lies in a project with settings, or near a kernel file.
---@param path string
---@return boolean
local function may_be_included(path)
  if not vim.list_contains({ 'h', 'hpp', 'inc', 'inl' }, path:match('%.(%w+)$')) then
    return false
  end
  local folder = vim.fs.dirname(path)
  local function has_kernel(place)
    return vim.iter(vim.fs.dir(place)):any(function(name)
      return vim.endswith(name, '.cl')
    end)
  end
  return vim.fs.root(path, 'cllint.toml') ~= nil
    or has_kernel(folder)
    or has_kernel(vim.fs.dirname(folder))
end

--- Whether the server could find anything. Other host files are left to their own server.
---@param buffer integer
---@return boolean
function M.may_hold_kernel(buffer)
  if not vim.list_contains(M.hosts, vim.bo[buffer].filetype) then
    return true
  end
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n'):lower()
  return text:match('kernel') ~= nil
    or text:match('opencl') ~= nil
    or may_be_included(vim.api.nvim_buf_get_name(buffer))
end

return M

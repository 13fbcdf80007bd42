--- `:checkhealth cllint`
local M = {}

local function check_server()
  local binary, problem = require('cllint').binary()
  if problem then
    return vim.health.error(problem)
  elseif not binary then
    return vim.health.info('the server is started by a function of yours')
  end
  local result = vim.system({ binary, '--version' }, { text = true }):wait()
  if result.code == 0 then
    vim.health.ok(('%s at %s'):format(vim.trim(result.stdout), vim.fn.exepath(binary)))
  else
    vim.health.error(('`%s --version` failed: %s'):format(binary, result.stderr))
  end
end

local function check_filetype()
  local filetype = vim.filetype.match({ filename = 'kernel.cl' })
  if filetype == 'opencl' then
    vim.health.ok('.cl files are OpenCL C, unless they start like Lisp')
  else
    vim.health.warn(
      ('.cl files have the filetype `%s`'):format(filetype),
      'Look for another vim.filetype.add'
    )
  end
end

local function check_highlighting()
  local treesitter = require('cllint.treesitter')
  if treesitter.state == 'loaded' then
    vim.health.ok('the tree-sitter parser is loaded')
  elseif treesitter.state == 'failed' then
    vim.health.warn('no tree-sitter highlighting: ' .. treesitter.problem)
  else
    vim.health.info('the tree-sitter parser is compiled when the first kernel is opened')
  end
end

function M.check()
  vim.health.start('cllint')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('cllint needs Neovim 0.11 or later')
  end
  check_server()
  check_filetype()
  check_highlighting()
end

return M

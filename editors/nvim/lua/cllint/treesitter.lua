--- Highlighting from the repository's grammar, which is compiled when it is first needed.
--- Without a C compiler, Neovim's own `opencl` syntax stays in use.
local M = {}

local here = vim.fs.normalize(assert(vim.uv.fs_realpath(debug.getinfo(1, 'S').source:sub(2))))
local grammar = vim.fs.normalize(here .. '/../../../../../grammar')
local source = grammar .. '/src/parser.c'

---@type 'unloaded'|'compiling'|'loaded'|'failed'
M.state = 'unloaded'

--- Why the state is `failed`.
---@type string?
M.problem = nil

---@type integer[]
local waiting = {}

---@param problem string
local function fail(problem)
  M.state, M.problem = 'failed', problem
end

---@param buffer integer
local function start(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local highlighter = vim.treesitter.highlighter.active[buffer]
  if vim.bo[buffer].filetype == 'opencl' then
    vim.treesitter.start(buffer, 'opencl')
  elseif highlighter then
    -- A host file was parsed before its marked strings could be.
    highlighter.tree:invalidate(true)
  end
end

---@param library string
local function load(library)
  local loaded, problem = vim.treesitter.language.add('opencl', { path = library })
  if not loaded then
    return fail(problem or library)
  end
  for _, name in ipairs({ 'highlights', 'injections', 'folds', 'locals' }) do
    local lines = vim.fn.readfile(('%s/queries/%s.scm'):format(grammar, name))
    vim.treesitter.query.set('opencl', name, table.concat(lines, '\n'))
  end
  M.state = 'loaded'
  vim.iter(waiting):each(start)
end

---@param library string
local function compile(library)
  local compiler = vim.iter({ 'cc', 'gcc', 'clang' }):find(function(name)
    return vim.fn.executable(name) == 1
  end)
  if not compiler then
    return fail('no C compiler (cc, gcc or clang) is on PATH')
  end
  M.state = 'compiling'
  vim.fn.mkdir(vim.fs.dirname(library), 'p')
  -- Another Neovim must never load half a library.
  local partial = ('%s.%d'):format(library, vim.uv.os_getpid())
  local command = { compiler, '-shared', '-fPIC', '-O1', '-o', partial, source }
  local on_exit = vim.schedule_wrap(function(result)
    if result.code ~= 0 then
      return fail(('%s failed: %s'):format(compiler, result.stderr))
    end
    vim.uv.fs_rename(partial, library)
    -- If Neovim looked for the parser meanwhile, a weak cache still says that there is none.
    collectgarbage()
    load(library)
  end)
  vim.system(command, { text = true }, on_exit)
end

local function prepare()
  local stat = vim.uv.fs_stat(source)
  if not stat then
    return fail(source .. ' is missing: the plugin must stay inside the repository')
  end
  local library = ('%s/cllint/opencl-%d-%d.so'):format(
    vim.fn.stdpath('cache'),
    stat.mtime.sec,
    stat.size
  )
  if vim.uv.fs_stat(library) then
    load(library)
  else
    compile(library)
  end
end

--- Highlights a kernel file, or the marked strings of a host file, as soon as that is possible.
---@param buffer integer
function M.highlight(buffer)
  if M.state == 'loaded' then
    return start(buffer)
  end
  table.insert(waiting, buffer)
  if M.state == 'unloaded' then
    prepare()
  end
end

return M

--- Drives the plugin in a real Neovim, which `.ci/steps/nvim.sh` starts in a copy of the fixtures.

---@param what string
---@param condition fun(): any
local function wait_for(what, condition)
  local met = vim.wait(60000, function()
    return condition() and true or false
  end, 20)
  assert(met, 'timed out waiting for ' .. what)
end

---@param name string
local function open(name)
  vim.cmd.edit({ name, bang = true })
  wait_for('the server to attach', function()
    return vim.lsp.get_clients({ name = 'cllint', bufnr = 0 })[1]
  end)
end

---@param rule string
---@return vim.Diagnostic?
local function finding(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == rule
  end)
end

---@param rule string
---@return vim.Diagnostic
local function await_finding(rule)
  wait_for(rule, function()
    return finding(rule)
  end)
  return assert(finding(rule))
end

--- Makes the next menu choose the entry that holds `text`.
---@param text string
---@return { chosen: boolean }
local function choose(text)
  local menu = { chosen = false }
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(items, options, on_choice)
    local item = vim.iter(items):find(function(item)
      return options.format_item(item):find(text, 1, true)
    end)
    on_choice(assert(item, 'no entry holds ' .. text))
    menu.chosen = true
  end
  return menu
end

---@param text string
local function await_float(text)
  wait_for('a window that shows ' .. text, function()
    local window = vim.b.lsp_floating_preview
    local buffer = window and vim.api.nvim_win_is_valid(window) and vim.api.nvim_win_get_buf(window)
    return buffer
      and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false)):find(text, 1, true)
  end)
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
end

---@param row integer From 0, as is `column`.
---@param column integer
---@param capture string
local function await_capture(row, column, capture)
  wait_for('@' .. capture, function()
    local highlighter = vim.treesitter.highlighter.active[vim.api.nvim_get_current_buf()]
    local _ = highlighter and highlighter.tree:parse(true)
    return vim.iter(vim.treesitter.get_captures_at_pos(0, row, column)):any(function(found)
      return found.capture == capture and found.lang == 'opencl'
    end)
  end)
end

--- The lines of a file's findings, whether or not it is open.
---@param name string
---@return integer[]
local function faulty_lines(name)
  return vim.tbl_map(function(diagnostic)
    return diagnostic.lnum + 1
  end, vim.diagnostic.get(vim.fn.bufadd(name)))
end

--- Applies the action whose title holds `text`.
---@param row integer From 1.
---@param column integer From 0.
---@param text string
local function act(row, column, text)
  vim.api.nvim_win_set_cursor(0, { row, column })
  local menu = choose(text)
  vim.lsp.buf.code_action()
  wait_for('the action ' .. text, function()
    return menu.chosen
  end)
end

local tests = {}

---@param name string
---@param body fun()
local function test(name, body)
  table.insert(tests, { name = name, body = body })
end

-- This comes first, because the grammar is compiled only once.
test('files that open while the grammar compiles are highlighted afterwards', function()
  -- A chance collection would hide that Neovim remembers the missing parser.
  collectgarbage('stop')
  vim.cmd.edit('fill.cl')
  vim.fn.writefile({ '# cllint: opencl', 's = "kernel void f() {}"' }, 'early.py')
  vim.cmd.split('early.py')
  vim.treesitter.start()
  assert(vim.treesitter.get_parser()):parse(true)
  assert(require('cllint.treesitter').state == 'compiling')

  await_capture(1, 5, 'keyword.modifier')
  vim.cmd.close()
  await_capture(1, 0, 'keyword.modifier')
  collectgarbage('restart')
end)

test('a .cl file is OpenCL C unless it is Lisp', function()
  local cases = {
    { 'kernel void f() {}', 'opencl' },
    { '#define N 4', 'opencl' },
    { '', 'opencl' },
    { ';;; Shapes', 'lisp' },
    { '  (defun f ())', 'lisp' },
    { '#| Shapes |#', 'lisp' },
  }
  for index, case in ipairs(cases) do
    vim.fn.writefile({ '', case[1] }, index .. '.cl')
    vim.cmd.edit(index .. '.cl')
    assert(vim.bo.filetype == case[2], case[1])
  end
end)

test('a fault is shown, explained and fixed', function()
  open('fill.cl')
  local fault = await_finding('image-access')
  assert(fault.lnum == 4 and fault.severity == vim.diagnostic.severity.ERROR)
  wait_for('the status', function()
    return require('cllint').status() == 'CL1.2'
  end)

  vim.api.nvim_win_set_cursor(0, { 5, 6 })
  vim.lsp.buf.hover()
  await_float('write_imagef')
  vim.cmd('Cllint explain')
  await_float('write_only')
  assert(vim.fn.getcompletion('Cllint explain image-a', 'cmdline')[1] == 'image-access')

  vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
  choose('write_only')
  vim.lsp.buf.code_action()
  wait_for('the fault to go', function()
    return not finding('image-access')
  end)
  assert(vim.fn.getline(2):find('write_only image2d_t out', 1, true))
  vim.cmd.undo()
end)

test('a file that is not open shows its problems', function()
  wait_for('the check of the workspace', function()
    return vim.deep_equal(faulty_lines('norm.h'), { 3 })
  end)
  assert(not vim.api.nvim_buf_is_loaded(vim.fn.bufadd('lengths.cl')))
end)

test("a kernel's header has its problems, hover and symbols", function()
  open('norm.h')
  assert(vim.bo.filetype == 'cpp')
  vim.api.nvim_buf_set_lines(0, 2, 2, false, { '    REAL q = nope;' })
  assert(await_finding('undeclared').lnum == 2 and await_finding('swizzle').lnum == 3)
  vim.api.nvim_win_set_cursor(0, { 1, 1 })
  vim.lsp.buf.hover()
  await_float('#define REAL float')
  vim.lsp.buf.document_symbol({ loclist = false })
  wait_for('the symbols', function()
    return vim.endswith((vim.fn.getqflist()[1] or { text = '' }).text, 'norm')
  end)
  vim.cmd.cclose()
  vim.cmd.edit({ bang = true })
end)

test('a file of any type is checked if a kernel includes it', function()
  vim.fn.writefile({ 'int f(void) { return nope; }' }, 'part.txt')
  vim.fn.writefile({ '#include "part.txt"' }, 'whole.cl')
  open('whole.cl')
  await_finding('undeclared')
  open('part.txt')
  vim.api.nvim_buf_set_lines(0, 0, 0, false, { 'float2 g(float2 p) { return p.z; }' })
  await_finding('swizzle')
  vim.cmd.edit({ bang = true })
end)

test('two settings fixes in a row count before they are saved', function()
  open('lengths.cl')
  for row, name in pairs({ [6] = 'GAIN', [7] = 'OFFSET' }) do
    wait_for('the fault of ' .. name, function()
      return vim.list_contains(faulty_lines('lengths.cl'), row)
    end)
    act(row, vim.fn.getline(row):find(name) - 1, name .. '` to `external`')
    wait_for('the fault to go', function()
      return not vim.list_contains(faulty_lines('lengths.cl'), row)
    end)
  end
  local settings = vim.fn.bufadd('cllint.toml')
  local text = table.concat(vim.api.nvim_buf_get_lines(settings, 0, -1, false), '\n')
  assert(vim.bo[settings].modified and text:match('\nexternal = %["%u+", "%u+"%]\ntargets'), text)
end)

test('the target is set, and the coverage is listed', function()
  open('mirror.cl')
  for _, target in ipairs({ 'CL2.0', 'CL1.2' }) do
    choose(target)
    vim.cmd('Cllint target')
    wait_for(target, function()
      return require('cllint').status() == target
    end)
  end
  vim.cmd('Cllint coverage')
  wait_for('the coverage', function()
    return vim.iter(vim.fn.getqflist()):any(function(item)
      return vim.startswith(item.text, 'lengths: partial')
    end)
  end)
  vim.cmd.cclose()
end)

test('a race is mended by a barrier, and the lens says so', function()
  ---@param title string
  local function await_lens(title)
    wait_for('the lens ' .. title, function()
      return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):any(function(found)
        return vim.startswith(assert(found.lens.command).title, title)
      end)
    end)
  end
  open('mirror.cl')
  local race = await_finding('local-race')
  await_lens('race or')
  act(race.lnum + 1, race.col, 'add `barrier')
  await_lens('race-free')
  assert(vim.trim(vim.fn.getline(5)) == 'barrier(CLK_LOCAL_MEM_FENCE);')
  vim.cmd.undo()
end)

test("a file is formatted in the project's style", function()
  open('untidy.cl')
  vim.lsp.buf.format({ timeout_ms = 60000 })
  assert(vim.fn.getline(2) == '   out[get_global_id(0)] = 0;', vim.fn.getline(2))
  vim.cmd.undo()
end)

test('a host leads to its kernel, with clangd beside it', function()
  open('launch.c')
  local clangd = assert(vim.lsp.start({ name = 'clangd', cmd = { 'clangd-22' } }))
  wait_for('clangd', function()
    return vim.lsp.get_clients({ name = 'clangd', bufnr = 0 })[1]
  end)
  vim.fn.setline(4, (vim.fn.getline(4):gsub('cl_int', 'cl_long')))
  assert(await_finding('kernel-argument').lnum == 8)
  vim.cmd.undo()

  ---@param row integer
  ---@param word string
  ---@param place string
  local function jump(row, word, place)
    vim.api.nvim_win_set_cursor(0, { row, (vim.fn.getline(row):find(word)) })
    vim.lsp.buf.definition()
    wait_for(place, function()
      return ('%s:%d'):format(vim.fn.expand('%:t'), vim.fn.line('.')) == place
    end)
  end
  jump(9, 'length', 'launch.c:4')
  jump(6, 'mirror', 'mirror.cl:1')
  assert(vim.lsp.get_client_by_id(clangd)):stop()
end)

test('the server restarts', function()
  open('fill.cl')
  local old = vim.lsp.get_clients({ name = 'cllint', bufnr = 0 })[1].id
  vim.cmd('Cllint restart')
  wait_for('the old server to end', function()
    return not vim.lsp.get_client_by_id(old)
  end)
  await_finding('image-access')
end)

test('a kernel is highlighted by tree-sitter', function()
  open('fill.cl')
  await_capture(1, 0, 'keyword.modifier')
  await_capture(4, 6, 'function.call')
end)

test('a marked string is highlighted', function()
  local kernel = 'kernel void f() {}'
  local hosts = {
    ['marked.c'] = { '// cllint: opencl', 'const char *s =', '"' .. kernel .. '";' },
    ['marked.cpp'] = { '// cllint: opencl', 'auto s = R"(', ' ' .. kernel .. ')";' },
    ['marked.py'] = { '# cllint: opencl', 's = """', ' ' .. kernel .. '"""' },
    ['marked.rs'] = { '// cllint: opencl', 'const S: &str = r#"', ' ' .. kernel .. '"#;' },
  }
  for name, lines in pairs(hosts) do
    vim.fn.writefile(lines, name)
    open(name)
    vim.treesitter.start()
    await_capture(2, 1, 'keyword.modifier')
  end
end)

test('a fault in a Python string is shown on its line', function()
  open('host.py')
  assert(await_finding('undeclared').lnum == 3)
end)

test('a chosen device shows what only its driver sees', function()
  open('vendor.cl')
  local menu = choose('Portable Computing Language')
  vim.cmd('Cllint device')
  wait_for('the list of devices', function()
    return menu.chosen
  end)
  assert(#vim.diagnostic.get(0) == 0)
  vim.cmd('Cllint build')
  assert(await_finding('device-build').lnum == 4)
end)

test('the health check passes, and says what to do about a missing binary', function()
  ---@param text string
  ---@return string
  local function report_with(text)
    vim.cmd.checkhealth('cllint')
    local report = ''
    wait_for(text, function()
      report = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\n')
      return report:find(text, 1, true)
    end)
    return report
  end
  assert(not report_with('parser is loaded'):find('ERROR'))
  vim.lsp.config('cllint', { cmd = { 'no-such-cllint', 'lsp' } })
  report_with('`no-such-cllint` was not found')
end)

local failures = 0
for _, case in ipairs(tests) do
  local passed, problem = xpcall(case.body, debug.traceback)
  io.write(passed and 'ok      ' or 'FAILED  ', case.name, '\n', passed and '' or problem .. '\n')
  failures = failures + (passed and 0 or 1)
end
vim.cmd.cquit({ count = math.min(failures, 1), bang = true })

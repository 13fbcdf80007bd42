/** The TextMate grammars, run beside VS Code's own for the host languages. */

import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as path from 'node:path';
import { test } from 'node:test';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';

const hosts = globSync(
  `${process.env.CODE_SERVER_HOME}/**/extensions/{python,cpp,rust}/syntaxes/*.json`,
);
const ours = globSync(path.join(import.meta.dirname, '../syntaxes/*.json'));
const grammars = [...hosts, ...ours].map((file) =>
  textmate.parseRawGrammar(readFileSync(file, 'utf8'), file),
);

await oniguruma.loadWASM(
  readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')),
);
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => grammars.find((grammar) => grammar.scopeName === scope),
  getInjections: (scope) => (scope === 'source.opencl' ? [] : ['opencl.marked-string']),
});

/** The scopes at the last place where `word` starts. */
async function scopesOf(word: string, language: string, text: string): Promise<string> {
  const grammar = await registry.loadGrammar(`source.${language}`);
  assert.ok(grammar);
  let state = textmate.INITIAL;
  let scopes = '';
  for (const line of text.split('\n')) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const column = line.lastIndexOf(word);
    if (column >= 0)
      scopes = tokens.find((token) => column < token.endIndex)?.scopes.join(' ') ?? '';
  }
  return scopes;
}

test('a kernel is highlighted', async () => {
  const kernel =
    '#define N 4 // note\n__kernel void f(global float4 *p) { if (p->xy) g(0x1p-2f, "%v4hlf"); }';
  for (const [word, scope] of Object.entries({
    define: 'keyword.control.directive',
    note: 'comment',
    __kernel: 'storage.modifier',
    float4: 'storage.type',
    if: 'keyword.control',
    xy: 'variable.other.property',
    'g(': 'entity.name.function',
    '-2f': 'constant.numeric',
    hlf: 'constant.other.placeholder',
  })) {
    assert.ok((await scopesOf(word, 'opencl', kernel)).includes(scope), word);
  }
});

for (const [language, text] of [
  ['python', '# cllint: opencl\ns = """\nkernel void f() {} // note\n"""\nafter = "global"'],
  ['python', 'f(  # cllint: opencl\n  "void "\n  "kernel f();")\nafter = "global"'],
  [
    'c',
    '/* cllint: opencl */\nchar *s =\n  "#define N 4 // note\\n"\n  "kernel void f();";\nchar *after = "global";',
  ],
  [
    'cpp',
    '// cllint: opencl -D N=4\nauto s = R"CL(\nkernel void f(char c = \'"\');\n)CL";\nauto after = "global";',
  ],
  [
    'rust',
    '// cllint: opencl\nconst S: &\'static str = r#"\nkernel void f();\n"#;\nconst AFTER: &str = "global";',
  ],
]) {
  test(`only the marked string is OpenCL C in ${JSON.stringify(text)}`, async () => {
    assert.match(await scopesOf('kernel', language, text), /storage\.modifier\.opencl/);
    assert.doesNotMatch(await scopesOf('global', language, text), /opencl/);
  });
}

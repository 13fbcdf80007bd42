/** One session in the real editor. Each test goes on from where the last one ended. */

import assert from 'node:assert/strict';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { after, before, test } from 'node:test';

import { Editor } from './editor.mts';

const LINE = '.view-line';
const STATUS = '.statusbar-item';

const editor = new Editor();
const planted = path.join(editor.scratch, 'planted');
const plantedRan = `${planted}.ran`;

before(async () => {
  writeFileSync(planted, `#!/bin/sh\ntouch '${plantedRan}'\n`, { mode: 0o755 });
  await editor.start({ 'cllint.path': planted });
});
after(() => editor.stop());

test('an untrusted workspace is checked, but cannot choose the binary', async () => {
  await editor.open('fill.cl');
  await editor.page.locator('.squiggly-error').waitFor({ state: 'attached' });
  await editor.see(STATUS, 'Restricted Mode');
  await editor.see(STATUS, 'cllint: CL1.2');
  assert.ok(!existsSync(plantedRan));
});

test('a missing binary gets advice, and the server starts once that is followed', async () => {
  rmSync(planted);
  await editor.command('Manage Workspace Trust');
  await (await editor.see('.workspace-trust-editor .monaco-button', /^Trust(?! Parent)/)).click();
  await editor.see('.notification-list-item', 'Correct or clear it');
  await editor.command('Notifications: Clear All Notifications');
  await editor.command('View: Close All Editors');
  await editor.open('fill.cl');
  await editor.see(STATUS, 'cllint: not running');
  await editor.provoke(STATUS, 'cllint: CL1.2', () => editor.setWorkspaceSettings({}));
});

test('a fault is listed, and a builtin has a hover', async () => {
  await editor.problem('fill.cl', 'image-access');
  await editor.goTo(5, 11);
  await editor.provoke('.monaco-hover', /write_imagef\(.*image2d_t/, () =>
    editor.command('Show or Focus Hover'),
  );
  await editor.page.screenshot({ path: process.env.CLLINT_SCREENSHOT });
  await editor.page.keyboard.press('Escape');
});

test('the quick fix removes the fault', async () => {
  await editor.fix(5, 19, 'write_only');
  await editor.see(LINE, /write_only\simage2d_t\sout/);
  await editor.page.locator('.squiggly-error').waitFor({ state: 'detached' });
});

test('a file that is not open has its problem listed', async () => {
  await editor.problem('norm.h', /swizzle.*Ln 3/);
});

test("a kernel's header has its problems and hover", async () => {
  await editor.open('norm.h');
  await editor.goTo(3, 5);
  await editor.page.keyboard.insertText('REAL q = nope; ');
  await editor.problem('norm.h', /nope.*Ln 3/);
  await editor.goTo(1, 2);
  await editor.provoke('.monaco-hover', /#define\sREAL\sfloat/, () =>
    editor.command('Show or Focus Hover'),
  );
  await editor.command('File: Revert File');
});

test('two settings fixes in a row count before they are saved', async () => {
  await editor.open('lengths.cl');
  await editor.fix(6, 63, 'GAIN');
  await editor.fix(7, 12, 'OFFSET');
  await editor.problem('lengths.cl', /^lengths\.cl.*1$/);
  await editor.open('cllint.toml');
  await editor.see(LINE, /^external\s=\s\["GAIN",\s"OFFSET"\]$/);
});

test('the status item leads to the target and the coverage', async () => {
  await editor.open('untidy.cl');
  await (await editor.see(STATUS, 'cllint: CL1.2')).click();
  await editor.pick('Select the target');
  await editor.pick('CL1.1');
  await editor.see(STATUS, 'cllint: CL1.1');
  await editor.command('cllint: Select the Target');
  await editor.pick('CL1.2');
  await editor.see(STATUS, 'cllint: CL1.2');
  await editor.command('cllint: Show the Coverage');
  await editor.pick('the host supplies');
  await editor.see('.tab.active', 'lengths.cl');
});

test("a host's call shows its parameters, and leads to the kernel", async () => {
  await editor.open('launch.c');
  await editor.see(LINE, /kernel,\scount:\s*2/);
  await editor.goTo(6, 51);
  await editor.command('Go to Definition');
  await editor.see('.tab.active', 'mirror.cl');
});

test('a race is mended by a barrier, and the lens says so', async () => {
  await editor.open('mirror.cl');
  await editor.see('.codelens-decoration', /race\sor/);
  await editor.fix(5, 16, 'barrier');
  await editor.see(LINE, /^\s+barrier\(.*CLK_LOCAL_MEM_FENCE\);$/);
  await editor.see('.codelens-decoration', 'race-free');
});

test("a file is formatted in the project's style", async () => {
  await editor.open('untidy.cl');
  await editor.command('Format Document');
  await editor.see(LINE, /^\s{3}out\[get_global_id\(0\)\]\s=\s0;$/);
});

test('a fault in a Python string is listed, also after a restart', async () => {
  await editor.command('cllint: Restart the Server');
  await editor.open('host.py');
  await editor.problem('host.py', /get_globl_id.*Ln 4/);
});

test('a kernel string has the target, and suggestions as one types', async () => {
  await editor.see(STATUS, 'cllint: CL1.2');
  await editor.provoke('.suggest-widget .monaco-list-row', 'native_', async () => {
    await editor.goTo(4, 5);
    await editor.page.keyboard.type('nat', { delay: 100 });
  });
  await editor.command('File: Revert File');
});

test('a chosen device shows what only its driver sees', async () => {
  await editor.open('vendor.cl');
  await editor.command('cllint: Select a Device');
  await editor.pick('Portable Computing Language');
  await editor.awaitSetting('cllint.device');
  await editor.command('cllint: Build with the Driver');
  await editor.problem('vendor.cl', /only_the_driver_sees_this.*Ln 5/);
});

test('the rule of the finding at the cursor is explained', async () => {
  await editor.goTo(5, 14);
  await editor.command('cllint: Explain a Rule');
  await editor.see('.tab', 'device-build.md');
});

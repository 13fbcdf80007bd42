/** One session in the real editor. Each test goes on from where the last one ended. */

import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { after, before, test } from 'node:test';

import { Editor } from './editor.mts';

const PROBLEM = '.markers-panel .monaco-list-row';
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
  editor.setWorkspaceSettings({ 'cllint.path': 'no/such/cllint' });
  await editor.command('Manage Workspace Trust');
  await (await editor.see('.workspace-trust-editor .monaco-button', /^Trust(?! Parent)/)).click();
  await editor.see('.notification-toast', 'Correct or clear it');
  await editor.command('Notifications: Clear All Notifications');
  await editor.command('View: Close All Editors');
  await editor.open('fill.cl');
  await editor.see(STATUS, 'cllint: not running');
  editor.setWorkspaceSettings({});
  await editor.see(STATUS, 'cllint: CL1.2');
});

test('a fault is listed, and a builtin has a hover', async () => {
  await editor.page.keyboard.press('Control+Shift+M');
  await editor.see(PROBLEM, 'image-access');
  await editor.clickWord('write_imagef');
  await editor.command('Show or Focus Hover');
  await editor.see('.monaco-hover', /write_imagef\(.*image2d_t/);
  await editor.page.screenshot({ path: process.env.CLLINT_SCREENSHOT });
  await editor.page.keyboard.press('Escape');
});

test('the quick fix removes the fault', async () => {
  await editor.page.keyboard.press('F8');
  await editor.page.keyboard.press('Escape');
  await editor.page.keyboard.press('Control+.');
  await editor.see('.action-widget .monaco-list-row.focused', 'write_only');
  await editor.page.keyboard.press('Enter');
  await editor.see('.view-line', /write_only\simage2d_t\sout/);
  await editor.page.locator('.squiggly-error').waitFor({ state: 'detached' });
});

test('a fault in a Python string is listed, also after a restart', async () => {
  await editor.command('cllint: Restart the Server');
  await editor.open('host.py');
  await editor.see(PROBLEM, /get_globl_id.*Ln 4/);
});

test('a chosen device shows what only its driver sees', async () => {
  await editor.open('vendor.cl');
  await editor.command('cllint: Select a Device');
  await editor.pick('Portable Computing Language');
  await editor.awaitSetting('cllint.device');
  await editor.command('cllint: Build with the Driver');
  await editor.see(PROBLEM, /only_the_driver_sees_this.*Ln 5/);
});

test('the rule of the finding at the cursor is explained', async () => {
  await editor.clickWord('only_the_driver_sees_this');
  await editor.command('cllint: Explain a Rule');
  await editor.see('.tab', 'device-build.md');
});

/** One session in the real editor. Each test goes on from where the last one ended. */

import assert from 'node:assert/strict';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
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
  await editor.command('Problems: Focus on Problems View');
  await editor.see(PROBLEM, 'image-access');
  await editor.goTo(5, 11);
  await editor.provoke('.monaco-hover', /write_imagef\(.*image2d_t/, () =>
    editor.command('Show or Focus Hover'),
  );
  await editor.page.screenshot({ path: process.env.CLLINT_SCREENSHOT });
  await editor.page.keyboard.press('Escape');
});

test('the quick fix removes the fault', async () => {
  await editor.goTo(5, 19);
  await editor.provoke('.action-widget .monaco-list-row.focused', 'write_only', () =>
    editor.page.keyboard.press('Control+.'),
  );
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
  await editor.goTo(5, 14);
  await editor.command('cllint: Explain a Rule');
  await editor.see('.tab', 'device-build.md');
});

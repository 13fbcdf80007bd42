/** Real builds. The server refuses them in an untrusted workspace, and reports their progress. */

import * as vscode from 'vscode';
import { asPlainText } from './messages';
import * as protocol from './protocol';
import type { Server } from './server';

export async function selectDevice(server: Server): Promise<void> {
  const client = await server.client();
  const { devices, problems } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Looking for OpenCL devices' },
    () => client.sendRequest(protocol.devices, {}),
  );
  for (const problem of problems) client.warn(problem, undefined, false);
  if (devices.length === 0)
    throw new Error('No OpenCL device was found. `cllint doctor` says why.');

  const settings = vscode.workspace.getConfiguration('cllint');
  const items = devices.map(({ selector, name, platform, type, version }) => ({
    selector,
    label: name,
    description: selector === settings.get('device') ? `${platform}, chosen` : platform,
    detail: `${type}, ${version}`,
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    placeHolder: 'The device for real builds',
  });
  if (!chosen) return;
  // A device belongs to this machine, unless the workspace already overrides it.
  await settings.update(
    'device',
    chosen.selector,
    settings.inspect('device')?.workspaceValue === undefined,
  );
  vscode.window.setStatusBarMessage(`Real builds use ${chosen.label}.`, 10_000);
}

export async function build(server: Server): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!document) throw new Error('Open a kernel to build.');
  const client = await server.client();
  const uri = client.code2ProtocolConverter.asUri(document.uri);
  const { outcome, message } = await client.sendRequest(protocol.build, { uri });
  if (outcome === 'skipped') {
    void vscode.window.showWarningMessage(asPlainText(message));
  } else {
    vscode.window.setStatusBarMessage(message, 10_000);
  }
}

/** The commands that set up a project, and tell how much of it is checked. */

import * as vscode from 'vscode';
import { asPlainText } from './messages';
import * as protocol from './protocol';
import type { Server } from './server';

function activeUri(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri && ['file', 'untitled'].includes(uri.scheme) ? uri.toString() : undefined;
}

export async function init(server: Server): Promise<void> {
  const client = await server.client();
  const { uri, guesses } = await client.sendRequest(protocol.init, { uri: activeUri() });
  await vscode.window.showTextDocument(vscode.Uri.parse(uri));
  const message = `Wrote cllint.toml, with these guesses: ${guesses.join('; ')}`;
  void vscode.window.showInformationMessage(asPlainText(message));
}

export async function selectTarget(server: Server): Promise<void> {
  const [client, uri] = [await server.client(), activeUri()];
  const target = await vscode.window.showQuickPick(client.sendRequest(protocol.targets, {}), {
    placeHolder: 'The version or profile that the project is checked against',
  });
  if (!target) return;
  const edit = await client.sendRequest(protocol.setTarget, { uri, target });
  await vscode.workspace.applyEdit(await client.protocol2CodeConverter.asWorkspaceEdit(edit));
}

export async function selectVariant(server: Server): Promise<void> {
  const [client, uri] = [await server.client(), activeUri()];
  if (!uri) throw new Error('Open a kernel first.');
  const { variants, shown } = await client.sendRequest(protocol.variants, { uri });
  const items = variants.map((label) => ({ label, description: label === shown ? 'shown' : '' }));
  const chosen = await vscode.window.showQuickPick(items, {
    placeHolder: 'The variant that hover, completion and the dimming of code follow',
  });
  if (chosen) await client.sendRequest(protocol.variants, { uri, show: chosen.label });
}

export async function coverage(server: Server): Promise<void> {
  const client = await server.client();
  const rows = await client.sendRequest(protocol.coverage, {});
  const items = rows.map(({ name, location, status, races, reasons }) => {
    const { uri, range } = client.protocol2CodeConverter.asLocation(location);
    const place = `${vscode.workspace.asRelativePath(uri)}:${range.start.line + 1}`;
    const description = `${status}, races ${races}, ${place}`;
    return { label: name ?? '?', description, detail: reasons.join('; '), status, uri, range };
  });
  items.sort((a, b) => Number(a.status === 'checked') - Number(b.status === 'checked'));
  const checked = rows.filter(({ status }) => status === 'checked').length;
  const chosen = await vscode.window.showQuickPick(items, {
    title: `${checked} of ${rows.length} kernels were checked in full`,
    matchOnDescription: true,
  });
  if (chosen) await vscode.window.showTextDocument(chosen.uri, { selection: chosen.range });
}

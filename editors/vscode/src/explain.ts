/** Shows a rule's explanation as a Markdown preview. */

import * as vscode from 'vscode';
import * as protocol from './protocol';
import type { Server } from './server';

const SCHEME = 'cllint-rule';

export function provideExplanations(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const client = await server.client();
      return (await client.sendRequest(protocol.explain, { rule: uri.query })).markdown;
    },
  });
}

export async function explain(server: Server): Promise<void> {
  const rule = ruleOnLine() ?? (await pickRule(server));
  if (!rule) return;
  const page = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md`, query: rule });
  await vscode.commands.executeCommand('markdown.showPreviewToSide', page);
}

function ruleOnLine(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const line = editor.document.lineAt(editor.selection.active).range;
  const code = vscode.languages
    .getDiagnostics(editor.document.uri)
    .find(({ source, range }) => source === 'cllint' && range.intersection(line))?.code;
  return (typeof code === 'object' ? code.value : code)?.toString();
}

async function pickRule(server: Server): Promise<string | undefined> {
  const rules = await (await server.client()).sendRequest(protocol.rules, {});
  const items = rules.map((rule) => ({
    label: rule.name,
    description: rule.severity,
    detail: rule.summary,
  }));
  const options = { placeHolder: 'The rule to explain', matchOnDetail: true };
  return (await vscode.window.showQuickPick(items, options))?.label;
}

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
  const rule = ruleAtCursor() ?? (await pickRule(server));
  if (!rule) return;
  const page = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md`, query: rule });
  await vscode.commands.executeCommand('markdown.showPreviewToSide', page);
}

/** That of the innermost finding under the cursor, else of the first on its line. */
function ruleAtCursor(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const cursor = editor.selection.active;
  const line = editor.document.lineAt(cursor).range;
  const onLine = vscode.languages
    .getDiagnostics(editor.document.uri)
    .filter(({ source, code, range }) => source === 'cllint' && code && range.intersection(line))
    .sort((a, b) => a.range.start.compareTo(b.range.start));
  const under = onLine.filter(({ range }) => range.contains(cursor));
  const code = (under.at(-1) ?? onLine[0])?.code;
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

/** Which documents the server gets, and the help that some of them need. */

import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import { CompletionRequest, type TextDocumentFilter } from 'vscode-languageclient/node';
import * as protocol from './protocol';

/** The usual headers, whatever their language, and the settings, whose unsaved text counts. */
const PATTERNS = ['**/*.{h,hpp,inc,inl}', '**/{cllint.toml,compile_flags.txt}'];

export function selector(hostLanguages: string[]): TextDocumentFilter[] {
  return [
    ...['opencl', ...hostLanguages].flatMap((language) => [
      { language, scheme: 'file' },
      { language, scheme: 'untitled' },
    ]),
    ...PATTERNS.map((pattern) => ({ pattern, scheme: 'file' })),
  ];
}

/** Makes any other file OpenCL C if a kernel includes it, so that the server gets it too. */
export async function adopt(client: LanguageClient, document: vscode.TextDocument): Promise<void> {
  const sent = client.protocol2CodeConverter.asDocumentSelector(
    client.clientOptions.documentSelector as TextDocumentFilter[],
  );
  // A `.cl` file with another language is the user's choice, and most likely Lisp.
  const isLeftAlone = document.uri.scheme !== 'file' || document.fileName.endsWith('.cl');
  if (isLeftAlone || vscode.languages.match(sent, document)) return;
  if (await client.sendRequest(protocol.isIncluded, { uri: document.uri.toString() })) {
    await vscode.languages.setTextDocumentLanguage(document, 'opencl');
  }
}

/** VS Code suggests nothing as one types in a string, so this asks at the start of each word. */
export async function suggestInString(
  client: LanguageClient,
  { document, contentChanges, reason }: vscode.TextDocumentChangeEvent,
): Promise<void> {
  const [change] = contentChanges;
  if (!change || reason || !/^[A-Za-z_]$/.test(change.text)) return;
  const { start } = change.range;
  if (/\w$/.test(document.lineAt(start).text.slice(0, start.character))) return;
  const at = client.code2ProtocolConverter.asTextDocumentPositionParams(document, start);
  if (!(await client.sendRequest(CompletionRequest.type, at))) return;
  const editor = vscode.window.activeTextEditor;
  const word = document.getWordRangeAtPosition(start);
  if (editor?.document === document && word?.contains(editor.selection.active)) {
    await vscode.commands.executeCommand('editor.action.triggerSuggest');
  }
}

/** Decides which `cllint` runs. */

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import * as vscode from 'vscode';
import which from 'which';

const NAME = process.platform === 'win32' ? 'cllint.exe' : 'cllint';

/** Throws an error that says what to do if there is none. */
export async function findBinary(context: vscode.ExtensionContext): Promise<string> {
  // In an untrusted workspace this is the user's own value: see `restrictedConfigurations`.
  const configured = vscode.workspace.getConfiguration('cllint').get('path', '');
  if (configured) {
    const found = await which(resolve(configured), { nothrow: true });
    if (found) return found;
    throw new Error(
      `The setting cllint.path is "${configured}", which is no program. Correct or clear it.`,
    );
  }
  const bundled = context.asAbsolutePath(path.join('bin', NAME));
  const found = existsSync(bundled) ? bundled : await which(NAME, { nothrow: true });
  if (found) return found;
  throw new Error(
    'cllint was not found. Install it on PATH, or give its place in the setting cllint.path.',
  );
}

/** A bare name is left for `PATH`. */
function resolve(configured: string): string {
  const expanded = configured.replace(/^~(?=[\\/])/, homedir);
  if (path.isAbsolute(expanded) || path.basename(expanded) === expanded) return expanded;
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder || !vscode.workspace.isTrusted) {
    throw new Error('The setting cllint.path is relative, which needs a trusted workspace folder.');
  }
  return path.join(folder.uri.fsPath, expanded);
}

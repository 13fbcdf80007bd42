/** Decides which `cllint` runs. */

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import which from 'which';

const NAME = process.platform === 'win32' ? 'cllint.exe' : 'cllint';
/** In milliseconds. */
const VERSION_PATIENCE = 30_000;

/** Throws an error that says what to do if there is none. */
export async function findBinary(context: vscode.ExtensionContext): Promise<string> {
  // In an untrusted workspace this is the user's own value: see `restrictedConfigurations`.
  const configured = vscode.workspace.getConfiguration('cllint').get('path', '');
  if (configured) {
    const found = await which(resolve(configured), { nothrow: true });
    if (found && (await isCllint(found))) return found;
    const fault = found ? 'does not run as cllint' : 'is no program';
    throw new Error(
      `The setting cllint.path is "${configured}", which ${fault}. Correct or clear it.`,
    );
  }
  const bundled = context.asAbsolutePath(path.join('bin', NAME));
  const found = existsSync(bundled) ? bundled : await which(NAME, { nothrow: true });
  if (found) return found;
  throw new Error(
    'cllint was not found. Install it on PATH, or give its place in the setting cllint.path.',
  );
}

/** The client library would start another program again and again, and show its stack traces. */
function isCllint(program: string): Promise<boolean> {
  return promisify(execFile)(program, ['--version'], { timeout: VERSION_PATIENCE }).then(
    ({ stdout }) => stdout.startsWith('cllint'),
    () => false,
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

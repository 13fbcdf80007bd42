/** Notifications that hold other people's words. */

import * as vscode from 'vscode';

/** A notification turns `[text](target)` into a link, and a link can run a command. */
export function asPlainText(message: string): string {
  return message.replaceAll('](', '] (');
}

export function messageOf(error: unknown): string {
  return asPlainText(error instanceof Error ? error.message : String(error));
}

/** An error that leaves a command would be shown in a modal dialog. */
export function command(name: string, run: () => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, () =>
    run().catch((error: unknown) => void vscode.window.showWarningMessage(messageOf(error))),
  );
}

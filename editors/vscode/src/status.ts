/** The status bar's item, which shows what the active kernel is checked against. */

import * as vscode from 'vscode';
import type { Status } from './protocol';

export class StatusItem {
  private readonly item = vscode.window.createStatusBarItem(
    'target',
    vscode.StatusBarAlignment.Right,
    100,
  );
  private readonly statuses = new Map<string, Status>();
  private serverProblem: string | undefined;

  constructor(context: vscode.ExtensionContext) {
    this.item.name = 'cllint target';
    context.subscriptions.push(
      this.item,
      vscode.window.onDidChangeActiveTextEditor(() => this.render()),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.statuses.delete(uri.toString())),
    );
  }

  /** Forgets what the last server said. `problem` is why there is no new one. */
  reset(problem?: string): void {
    this.statuses.clear();
    this.serverProblem = problem;
    this.render();
  }

  update(status: Status): void {
    this.statuses.set(vscode.Uri.parse(status.uri).toString(), status);
    this.render();
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const status = document && this.statuses.get(document.uri.toString());
    const problem = this.serverProblem ?? status?.problem;
    if (document?.languageId !== 'opencl' || !(status || problem)) {
      this.item.hide();
      return;
    }
    this.item.text = `${problem ? '$(warning) ' : ''}cllint: ${status?.targets.join(', ') ?? 'not running'}`;
    const settingsFile = status?.settingsFile ? vscode.Uri.parse(status.settingsFile) : undefined;
    this.item.tooltip =
      problem ??
      (settingsFile
        ? `Settings from ${settingsFile.fsPath}`
        : 'The default target. `cllint init` writes a cllint.toml.');
    this.item.command = settingsFile
      ? { title: 'Open the settings file', command: 'vscode.open', arguments: [settingsFile] }
      : { title: 'Open settings', command: 'workbench.action.openSettings', arguments: ['cllint'] };
    this.item.show();
  }
}

/** The status bar's item, which shows what the active kernel is checked against. */

import * as vscode from 'vscode';
import type { Status } from './protocol';

const MENU = 'cllint.statusMenu';

const ORIGINS = {
  editor: 'The target comes from the setting cllint.options, which wins over the project.',
  host: "The target comes from the host's build options.",
  default: 'The default target.',
};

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
    this.item.command = MENU;
    context.subscriptions.push(
      this.item,
      vscode.window.onDidChangeActiveTextEditor(() => this.render()),
      vscode.workspace.onDidChangeConfiguration(() => this.render()),
      vscode.commands.registerCommand(MENU, () => this.showMenu()),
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

  holdsKernel(document: vscode.TextDocument): boolean {
    return Boolean(this.statuses.get(document.uri.toString())?.targets.length);
  }

  private active(): Status | undefined {
    return this.statuses.get(vscode.window.activeTextEditor?.document.uri.toString() ?? '');
  }

  private render(): void {
    const [document, status] = [vscode.window.activeTextEditor?.document, this.active()];
    const problem = this.serverProblem ?? status?.problem;
    if (!status?.targets.length && !(problem && document?.languageId === 'opencl')) {
      this.item.hide();
      return;
    }
    const shown = status?.variant ?? status?.targets.join(', ') ?? 'not running';
    this.item.text = `${problem ? '$(warning) ' : ''}cllint: ${shown}`;
    this.item.tooltip = problem ?? (status && describe(status));
    this.item.show();
  }

  private async showMenu(): Promise<void> {
    const file = this.active()?.settingsFile;
    const items = [
      file
        ? { label: 'Open the settings file', run: 'vscode.open', argument: vscode.Uri.parse(file) }
        : { label: 'Create cllint.toml', run: 'cllint.init' },
      { label: 'Select the target', run: 'cllint.selectTarget' },
      { label: 'Select the variant to show', run: 'cllint.selectVariant' },
      { label: 'Show the coverage', run: 'cllint.coverage' },
      {
        label: "Open the editor's settings",
        run: 'workbench.action.openSettings',
        argument: 'cllint',
      },
    ];
    const chosen = await vscode.window.showQuickPick(items);
    if (chosen) await vscode.commands.executeCommand(chosen.run, chosen.argument);
  }
}

function describe({ settingsFile, targetOrigin }: Status): string {
  const file = settingsFile && vscode.workspace.asRelativePath(vscode.Uri.parse(settingsFile));
  const device = vscode.workspace.getConfiguration('cllint').get('device', '');
  const lines = [
    targetOrigin ? ORIGINS[targetOrigin] : `The target comes from ${file}.`,
    targetOrigin && (file ? `Other settings come from ${file}.` : 'Click to create a cllint.toml.'),
    device && `Real builds use the device "${device}".`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** The language server's life: starting, restarting and stopping it. */

import * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';
import { findBinary } from './binary';
import { adopt, selector } from './documents';
import { messageOf } from './messages';
import { statusChanged } from './protocol';
import type { StatusItem } from './status';

export class Server {
  private readonly log = vscode.window.createOutputChannel('cllint', { log: true });
  /** The server also looks for itself, but seldom in a large workspace. */
  private readonly watcher = vscode.workspace.createFileSystemWatcher(
    '**/{*.cl,*.clh,*.ocl,*.opencl,cllint.toml}',
    false,
    true,
  );
  /** Restarts wait for each other, so that there is never a second server. */
  private running: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly status: StatusItem,
  ) {
    context.subscriptions.push(this.log, this.watcher);
  }

  async client(): Promise<LanguageClient> {
    const client = await this.running;
    if (!client?.isRunning()) throw new Error('The cllint server is not running.');
    return client;
  }

  /** For work that the user has not asked for, whose failure is only logged. */
  async ifRunning(work: (client: LanguageClient) => Promise<void>): Promise<void> {
    const client = await this.running;
    if (client?.isRunning())
      await work(client).catch((error: unknown) => this.log.warn(`${error}`));
  }

  async restart(): Promise<void> {
    this.running = this.stop().then(() => this.start());
    for (const document of vscode.workspace.textDocuments)
      void this.ifRunning((client) => adopt(client, document));
    await this.running;
  }

  async stop(): Promise<void> {
    const client = await this.running;
    await client?.dispose().catch((error: unknown) => this.log.warn(`While stopping: ${error}`));
  }

  private async start(): Promise<LanguageClient | undefined> {
    try {
      const client = this.create(await findBinary(this.context));
      this.status.reset();
      client.onNotification(statusChanged, (status) => this.status.update(status));
      await client.start();
      return client;
    } catch (error) {
      const problem = messageOf(error);
      this.status.reset(problem);
      void offerSettings(problem);
      return undefined;
    }
  }

  private create(command: string): LanguageClient {
    const settings = vscode.workspace.getConfiguration('cllint');
    return new LanguageClient(
      'cllint',
      { command, args: ['lsp'] },
      {
        documentSelector: selector(settings.get<string[]>('hostLanguages', [])),
        initializationOptions: { ...settings, trusted: vscode.workspace.isTrusted },
        synchronize: { configurationSection: 'cllint', fileEvents: this.watcher },
        outputChannel: this.log,
      },
    );
  }
}

async function offerSettings(problem: string): Promise<void> {
  if (await vscode.window.showErrorMessage(problem, 'Open Settings')) {
    await vscode.commands.executeCommand('workbench.action.openSettings', 'cllint.path');
  }
}

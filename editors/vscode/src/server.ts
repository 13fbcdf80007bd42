/** The language server's life: starting, restarting and stopping it. */

import * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';
import { findBinary } from './binary';
import { statusChanged } from './protocol';
import type { StatusItem } from './status';

export class Server {
  private readonly log = vscode.window.createOutputChannel('cllint', { log: true });
  /** Restarts wait for each other, so that there is never a second server. */
  private running: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly status: StatusItem,
  ) {
    context.subscriptions.push(this.log);
  }

  async client(): Promise<LanguageClient> {
    const client = await this.running;
    if (!client?.isRunning()) throw new Error('The cllint server is not running.');
    return client;
  }

  async restart(): Promise<void> {
    this.running = this.stop().then(() => this.start());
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
      const problem = error instanceof Error ? error.message : String(error);
      this.status.reset(problem);
      void offerSettings(problem);
      return undefined;
    }
  }

  private create(command: string): LanguageClient {
    const settings = vscode.workspace.getConfiguration('cllint');
    const languages = ['opencl', ...settings.get<string[]>('hostLanguages', [])];
    return new LanguageClient(
      'cllint',
      { command, args: ['lsp'] },
      {
        documentSelector: languages.flatMap((language) => [
          { language, scheme: 'file' },
          { language, scheme: 'untitled' },
        ]),
        initializationOptions: { ...settings, trusted: vscode.workspace.isTrusted },
        synchronize: { configurationSection: 'cllint' },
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

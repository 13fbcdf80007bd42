import * as vscode from 'vscode';
import { build, selectDevice } from './builds';
import { explain, provideExplanations } from './explain';
import { Server } from './server';
import { StatusItem } from './status';

/** The server reads every other setting while it runs. */
const RESTARTING_SETTINGS = ['cllint.path', 'cllint.hostLanguages'];

let current: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context, new StatusItem(context));
  current = server;
  context.subscriptions.push(
    vscode.commands.registerCommand('cllint.restart', () => server.restart()),
    vscode.commands.registerCommand('cllint.explain', () => explain(server)),
    vscode.commands.registerCommand('cllint.selectDevice', () => selectDevice(server)),
    vscode.commands.registerCommand('cllint.build', () => build(server)),
    provideExplanations(server),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (RESTARTING_SETTINGS.some((key) => change.affectsConfiguration(key)))
        await server.restart();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await current?.stop();
}

import * as vscode from 'vscode';
import { build, selectDevice } from './builds';
import { adopt, suggestInString } from './documents';
import { explain, provideExplanations } from './explain';
import { command } from './messages';
import { Server } from './server';
import { coverage, init, selectTarget, selectVariant } from './setup';
import { StatusItem } from './status';

/** The server reads every other setting while it runs. */
const RESTARTING_SETTINGS = ['cllint.path', 'cllint.hostLanguages'];

let current: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const status = new StatusItem(context);
  const server = new Server(context, status);
  current = server;
  context.subscriptions.push(
    command('cllint.restart', () => server.restart()),
    command('cllint.explain', () => explain(server)),
    command('cllint.init', () => init(server)),
    command('cllint.selectTarget', () => selectTarget(server)),
    command('cllint.selectVariant', () => selectVariant(server)),
    command('cllint.coverage', () => coverage(server)),
    command('cllint.selectDevice', () => selectDevice(server)),
    command('cllint.build', () => build(server)),
    vscode.workspace.onDidOpenTextDocument((document) =>
      server.ifRunning((client) => adopt(client, document)),
    ),
    vscode.workspace.onDidChangeTextDocument(async (change) => {
      if (change.document.languageId !== 'opencl' && status.holdsKernel(change.document))
        await server.ifRunning((client) => suggestInString(client, change));
    }),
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

/** Runs `cllint.vsix` in code-server, on a copy of the fixtures, and drives it through Chromium. */

import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';

const extension = path.resolve(import.meta.dirname, '..');

/** How long anything may take, in milliseconds. */
const PATIENCE = 240_000;

const ENTRY = '.quick-input-list .monaco-list-row';

const USER_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
};

const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export class Editor {
  readonly scratch = mkdtempSync(path.join(tmpdir(), 'cllint-vscode-'));
  readonly workspace = path.join(this.scratch, 'kernels');
  page!: Page;
  private server?: ChildProcess;
  private browser?: Browser;

  /** The workspace starts untrusted. */
  async start(workspaceSettings: object): Promise<void> {
    cpSync(path.join(extension, '../fixtures'), this.workspace, { recursive: true });
    writeSettings(path.join(this.scratch, 'data/User'), USER_SETTINGS);
    this.setWorkspaceSettings(workspaceSettings);
    const address = await this.serve();
    this.browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: OFFLINE });
    this.page = await this.browser.newPage({ viewport: { width: 1100, height: 620 } });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.route(
      (url) => url.hostname !== '127.0.0.1',
      (route) => route.abort(),
    );
    await this.page.goto(`${address}?folder=${this.workspace}`);
    await this.see('.explorer-folders-view .monaco-list-row', 'cllint.toml');
  }

  private async serve(): Promise<string> {
    const folder = (name: string): string => path.join(this.scratch, name);
    const env = {
      ...process.env,
      EXTENSIONS_GALLERY: '{}',
      XDG_CONFIG_HOME: folder('config'),
      XDG_DATA_HOME: folder('share'),
    };
    const common = [
      '--user-data-dir',
      folder('data'),
      '--extensions-dir',
      folder('extensions'),
      '--disable-telemetry',
      '--disable-update-check',
    ];
    execFileSync(
      'code-server',
      [...common, '--install-extension', path.join(extension, 'cllint.vsix')],
      { env },
    );
    const listen = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-proxy'];
    const server = spawn('code-server', [...common, ...listen], {
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      const address = line.match(/listening on (http:\S+)/)?.[1];
      if (address) {
        setImmediate(() => server.stdout.resume());
        return address;
      }
    }
    throw new Error('code-server ended before it listened');
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid, 'SIGKILL');
      await once(this.server, 'exit');
    }
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  setWorkspaceSettings(settings: object): void {
    writeSettings(path.join(this.workspace, '.vscode'), settings);
  }

  async awaitSetting(key: string): Promise<void> {
    const file = path.join(this.scratch, 'data/Machine/settings.json');
    const signal = AbortSignal.timeout(PATIENCE);
    while (!existsSync(file) || !readFileSync(file, 'utf8').includes(key))
      await setTimeout(100, null, { signal });
  }

  /** Waits for an element that holds `text`. */
  async see(selector: string, text: string | RegExp, timeout = PATIENCE): Promise<Locator> {
    const element = this.page.locator(selector).filter({ hasText: text, visible: true }).first();
    await element.waitFor({ timeout });
    return element;
  }

  /** Repeats `action` until it has that effect: a busy editor drops keys and closes menus. */
  async provoke(selector: string, text: string | RegExp, action: () => unknown): Promise<Locator> {
    const deadline = Date.now() + PATIENCE;
    for (let timeout = 5_000; ; timeout *= 2) {
      await action();
      try {
        return await this.see(selector, text, timeout);
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
      await this.page.keyboard.press('Escape');
    }
  }

  async open(file: string): Promise<void> {
    await (await this.type(file, file)).click();
    await this.see('.tab.active', file);
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.provoke('.statusbar-item', `Ln ${line}, Col ${column}`, async () => {
      await this.type(`:${line}:${column}`, new RegExp(`line ${line}`));
      await this.page.keyboard.press('Enter');
    });
  }

  async command(title: string): Promise<void> {
    await (await this.type(`>${title}`, title)).click();
  }

  /** Types into the palette, until it offers `entry`. */
  private type(text: string, entry: string | RegExp): Promise<Locator> {
    return this.provoke(ENTRY, entry, async () => {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(text);
    });
  }

  /** Waits for a row of the Problems panel, which shows only a few without a filter. */
  async problem(filter: string, row: string | RegExp): Promise<void> {
    await this.command('Problems: Focus on Problems View');
    await this.page.getByPlaceholder(/^Filter/).fill(filter);
    await this.see('.markers-panel .monaco-list-row', row);
  }

  /** Applies the quick fix that is offered first at a place. */
  async fix(line: number, column: number, title: string): Promise<void> {
    await this.goTo(line, column);
    await this.provoke('.action-widget .monaco-list-row.focused', title, () =>
      this.page.keyboard.press('Control+.'),
    );
    await this.page.keyboard.press('Enter');
  }

  async pick(entry: string): Promise<void> {
    await (await this.see(ENTRY, entry)).click();
  }
}

function writeSettings(folder: string, settings: object): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'settings.json'), JSON.stringify(settings));
}

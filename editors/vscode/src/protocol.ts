/** The server's own requests, as docs/language-server.md describes them. */

import { NotificationType, RequestType } from 'vscode-languageclient/node';

export interface Status {
  uri: string;
  targets: string[];
  settingsFile: string | null;
  problem: string | null;
}

export interface Rule {
  name: string;
  severity: string;
  summary: string;
}

export interface Devices {
  devices: { selector: string; name: string; platform: string; type: string; version: string }[];
  problems: string[];
}

export interface Build {
  outcome: 'built' | 'failed' | 'skipped' | 'cancelled';
  message: string;
}

type Empty = Record<string, never>;

export const statusChanged = new NotificationType<Status>('cllint/status');
export const rules = new RequestType<Empty, Rule[], void>('cllint/rules');
export const explain = new RequestType<{ rule: string }, { markdown: string }, void>(
  'cllint/explain',
);
export const devices = new RequestType<Empty, Devices, void>('cllint/devices');
export const build = new RequestType<{ uri: string }, Build, void>('cllint/build');

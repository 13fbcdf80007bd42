/** The server's own requests, as docs/language-server.md describes them. */

import {
  type Location,
  NotificationType,
  RequestType,
  type WorkspaceEdit,
} from 'vscode-languageclient/node';

export interface Status {
  uri: string;
  targets: string[];
  settingsFile: string | null;
  problem: string | null;
  targetOrigin?: 'editor' | 'host' | 'default';
  variant?: string;
}

export interface Variants {
  variants: string[];
  shown: string | null;
}

export interface CoverageRow {
  name: string | null;
  location: Location;
  status: string;
  races: string;
  reasons: string[];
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
/** With no document, a request is about the first workspace folder. */
type Project = { uri: string | undefined };

export const statusChanged = new NotificationType<Status>('cllint/status');
export const rules = new RequestType<Empty, Rule[], void>('cllint/rules');
export const explain = new RequestType<{ rule: string }, { markdown: string }, void>(
  'cllint/explain',
);
export const devices = new RequestType<Empty, Devices, void>('cllint/devices');
export const build = new RequestType<{ uri: string }, Build, void>('cllint/build');
export const isIncluded = new RequestType<{ uri: string }, boolean, void>('cllint/isIncluded');
export const init = new RequestType<Project, { uri: string; guesses: string[] }, void>(
  'cllint/init',
);
export const targets = new RequestType<Empty, string[], void>('cllint/targets');
export const setTarget = new RequestType<Project & { target: string }, WorkspaceEdit, void>(
  'cllint/setTarget',
);
export const variants = new RequestType<{ uri: string; show?: string }, Variants, void>(
  'cllint/variants',
);
export const coverage = new RequestType<Empty, CoverageRow[], void>('cllint/coverage');

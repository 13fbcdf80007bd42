/**
 * Builds `cllint.vsix` for this platform, with the server inside.
 * Give a binary as the argument to bundle that one in place of a fresh release build.
 */

import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import * as path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const extension = path.resolve(import.meta.dirname, '..');
const repository = path.resolve(extension, '../..');
const name = process.platform === 'win32' ? 'cllint.exe' : 'cllint';

function releaseBinary(): string {
  const target = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? 'target');
  execFileSync('cargo', ['build', '--release', '--locked', '--target-dir', target], {
    cwd: repository,
    stdio: 'inherit',
  });
  return path.join(target, 'release', name);
}

const binary = process.argv[2] ?? releaseBinary();
rmSync(path.join(extension, 'bin'), { recursive: true, force: true });
mkdirSync(path.join(extension, 'bin'));
copyFileSync(binary, path.join(extension, 'bin', name));
for (const file of ['docs/cllint.schema.json', 'LICENSE-APACHE', 'LICENSE-MIT']) {
  copyFileSync(path.join(repository, file), path.join(extension, path.basename(file)));
}

await build({
  absWorkingDir: extension,
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  bundle: true,
  platform: 'node',
  external: ['vscode'],
});
await createVSIX({
  cwd: extension,
  packagePath: path.join(extension, 'cllint.vsix'),
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});

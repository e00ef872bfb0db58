// Builds the package on install. A global install from git runs this without the development dependencies.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm prints a package's file name on stdout, so the build talks on stderr.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules/vite'))
  run('npm ci --include=dev --ignore-scripts --global=false --location=project --prefix .');
run('npm run build');

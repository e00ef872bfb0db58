#!/usr/bin/env node
import { version } from '../../package.json';
import { messageOf } from '../io/errors';
import { type Call, type Command, HELP, parseCall, UsageError } from './options';
import { clearProgress, print, tell } from './terminal';

const COMMANDS: Record<Command, () => Promise<{ run(call: Call): Promise<void> }>> = {
  serve: () => import('./serve'),
  export: () => import('./export'),
  top: () => import('./top'),
  info: () => import('./info'),
  pack: () => import('./pack'),
};

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // The reader has had enough, as `head` does.
  if (error.code !== 'EPIPE') tell(`The output cannot be written: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? 0 : 1);
});

async function main(): Promise<void> {
  const call = parseCall(process.argv.slice(2));
  if (call.help || call.version) await print(call.help ? HELP : `perflens ${version}\n`);
  else await (await COMMANDS[call.command]()).run(call);
  clearProgress();
}

main().catch((error: Error) => {
  const isWrongCall = error instanceof UsageError;
  tell(messageOf(error) + (isWrongCall ? ' See perflens --help.' : ''));
  process.exitCode = isWrongCall || error.name === 'ExpressionError' ? 2 : 1;
});

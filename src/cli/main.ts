import { version } from '../../package.json';
import { messageOf } from '../io/errors';
import * as exportCommand from './export';
import * as info from './info';
import { type Call, type Command, HELP, parseCall, UsageError } from './options';
import { clearProgress, print, tell } from './terminal';
import * as top from './top';

/** Those that scripts call often lie in this file's code cache. */
const COMMANDS: Record<Command, (call: Call) => Promise<void>> = {
  export: exportCommand.run,
  top: top.run,
  info: info.run,
  serve: async (call) => (await import('./serve')).run(call),
  pack: async (call) => (await import('./pack')).run(call),
};

// The bzip2 library makes Node warn of `new Buffer`, which no user can act on.
process.noDeprecation = true;
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // The reader has had enough, as `head` does.
  if (error.code !== 'EPIPE') tell(`The output cannot be written: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? 0 : 1);
});

async function main(): Promise<void> {
  const call = parseCall(process.argv.slice(2));
  if (call.help || call.version) await print(call.help ? HELP : `perflens ${version}\n`);
  else await COMMANDS[call.command](call);
  clearProgress();
}

main().catch((error: Error) => {
  const isWrongCall = error instanceof UsageError;
  tell(messageOf(error) + (isWrongCall ? ' See perflens --help.' : ''));
  process.exitCode = isWrongCall || error.name === 'ExpressionError' ? 2 : 1;
});

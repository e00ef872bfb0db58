import { architectureOfElf } from '../arch';
import type { Architecture } from '../arch/types';
import { Binder, type Locator } from '../symbols/binder';
import type { SymbolPool } from '../symbols/symbolPool';
import type { EarlyUnwinding } from './earlyUnwinding';
import { Guides } from './guides';
import { Locations } from './locations';
import { Names } from './names';
import type { Recording } from './recording';
import { Stacks } from './stacks';
import { Unwinder } from './unwinder';

export interface CodeOptions {
  readonly pool: SymbolPool;
  readonly locator?: Locator;
  /** Chosen by the user; it outranks the file's. */
  readonly architecture?: Architecture;
}

/** What turns a recording's addresses into named stacks, with one set of symbols. */
export interface Code {
  readonly locations: Locations;
  readonly stacks: Stacks;
  readonly names: Names;
  readonly unwinder: Unwinder;
  /** What the unwinder did during the load. */
  readonly early?: EarlyUnwinding;
}

/** Locations and stacks do not depend on symbols, and are taken over from `earlier`. */
export function codeOf(recording: Recording, options: CodeOptions, earlier?: Code): Code {
  const architecture = options.architecture ?? recording.architecture;
  const locations = earlier?.locations ?? new Locations(recording);
  const stacks = earlier?.stacks ?? new Stacks(locations);
  // A 64-bit kernel also runs the 32-bit programs of its family.
  const fits = ({ machine }: { machine: number }): boolean =>
    !architecture || architecture.name.startsWith(architectureOfElf(machine)?.name ?? '?');
  const binder = new Binder(
    options.pool,
    recording.parts.features,
    () => locations.recording.kernel,
    fits,
    options.locator,
  );
  const names = new Names(locations, binder);
  return {
    locations,
    stacks,
    names,
    unwinder: new Unwinder(architecture, locations, stacks, new Guides(locations, names)),
  };
}

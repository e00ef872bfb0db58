import { InputError } from '../../io/errors';
import { Reader } from '../../io/reader';
import { type FrameRule, SAVED, type SavedRegister } from './frameRule';

/** A CIE: what the entries of many functions share. */
export interface CommonEntry {
  readonly codeScale: number;
  readonly dataScale: number;
  readonly returnRegister: number;
  readonly hasAugmentation: boolean;
  readonly pointerEncoding: number;
  readonly isSignalFrame: boolean;
  readonly program: Uint8Array;
}

interface Row {
  cfaRegister: number;
  cfaOffset: number;
  cfaExpression?: number[];
  saved: Map<number, SavedRegister>;
}

const MAX_REGISTER = 255;
const MAX_REMEMBERED = 64;
const MAX_EXPRESSION = 1024;

/** Runs the DW_CFA instructions of a function that starts at `start`, up to the row that holds `target`. */
export function runFrameProgram(
  common: CommonEntry,
  program: Reader,
  start: number,
  target: number,
  readPointer: () => number,
): FrameRule {
  const { codeScale, dataScale, returnRegister, isSignalFrame } = common;
  let row: Row = { cfaRegister: -1, cfaOffset: 0, saved: new Map() };
  let initial = new Map<number, SavedRegister>();
  let location = start;
  const remembered: Row[] = [];
  const save = (register: number, how: SavedRegister['how'], value: number, expression?: number[]): void => {
    if (register <= MAX_REGISTER) row.saved.set(register, { register, how, value, expression });
  };
  const restore = (register: number): void => {
    const first = initial.get(register);
    if (first) row.saved.set(register, first);
    else row.saved.delete(register);
  };
  const defineCfa = (cfaRegister: number, cfaOffset: number): void => {
    row = { cfaRegister, cfaOffset, saved: row.saved };
  };

  function step(r: Reader): unknown {
    const block = (): number[] => [...r.bytes(r.uleb()).subarray(0, MAX_EXPRESSION)];
    const advance = (by: number): void => {
      location += by * codeScale;
    };
    const code = r.u8();
    if (code >= 0xc0) return restore(code & 63);
    if (code >= 0x80) return save(code & 63, SAVED.atOffset, r.uleb() * dataScale);
    if (code >= 0x40) return advance(code & 63);
    switch (code) {
      // The second toggles return address signing on arm64, whose bits are always cleared.
      case 0x00:
      case 0x2d:
        return undefined;
      case 0x01:
        return advance((readPointer() - location) / codeScale);
      case 0x02:
        return advance(r.u8());
      case 0x03:
        return advance(r.u16());
      case 0x04:
        return advance(r.u32());
      case 0x05:
        return save(r.uleb(), SAVED.atOffset, r.uleb() * dataScale);
      case 0x06:
        return restore(r.uleb());
      case 0x07:
        return save(r.uleb(), SAVED.undefined, 0);
      case 0x08:
        return row.saved.delete(r.uleb());
      case 0x09:
        return save(r.uleb(), SAVED.inRegister, r.uleb());
      case 0x0a:
        return remembered.length < MAX_REMEMBERED && remembered.push({ ...row, saved: new Map(row.saved) });
      case 0x0b:
        return Object.assign(row, { cfaExpression: undefined }, remembered.pop());
      case 0x0c:
        return defineCfa(r.uleb(), r.uleb());
      case 0x0d:
        return defineCfa(r.uleb(), row.cfaOffset);
      case 0x0e:
        return defineCfa(row.cfaRegister, r.uleb());
      case 0x0f:
        return Object.assign(row, { cfaExpression: block() });
      case 0x10:
        return save(r.uleb(), SAVED.atExpression, 0, block());
      case 0x11:
        return save(r.uleb(), SAVED.atOffset, r.sleb() * dataScale);
      case 0x12:
        return defineCfa(r.uleb(), r.sleb() * dataScale);
      case 0x13:
        return defineCfa(row.cfaRegister, r.sleb() * dataScale);
      case 0x14:
        return save(r.uleb(), SAVED.isOffset, r.uleb() * dataScale);
      case 0x15:
        return save(r.uleb(), SAVED.isOffset, r.sleb() * dataScale);
      case 0x16:
        return save(r.uleb(), SAVED.isExpression, 0, block());
      case 0x2e:
        return r.uleb();
      case 0x2f:
        return save(r.uleb(), SAVED.atOffset, -r.uleb() * dataScale);
      default:
        throw new InputError(`unknown call-frame instruction ${code}`);
    }
  }

  for (const reader of [new Reader(common.program, program.little), program]) {
    initial = new Map(row.saved);
    while (reader.left > 0 && location <= target) step(reader);
  }
  return {
    cfaRegister: row.cfaRegister,
    cfaOffset: row.cfaOffset,
    cfaExpression: row.cfaExpression,
    returnRegister,
    isSignalFrame,
    saved: [...row.saved.values()],
  };
}

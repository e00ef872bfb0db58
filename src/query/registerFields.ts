import type { Dump } from '../format/attr';
import { QwordWindow } from '../format/qwordWindow';
import type { Register, RegisterCatalog } from '../recording/registers';
import type { RecordField } from './fieldCopier';
import { specialsIn } from './floatBits';

export function registerField(catalog: RegisterCatalog, register: Register, dump?: Dump): RecordField {
  return {
    key: `${dump ?? 'any'}.${register.name}`,
    qwords: register.qwords,
    isRegister: true,
    isVector: register.kind === 'vector',
    readerFor: (event) => catalog.finder(register, event, dump),
  };
}

/** Some low bits of a field in the file. */
export interface FieldPart {
  readonly field: RecordField;
  readonly bits: number;
}

/** The kinds of `SPECIAL` in any lane of some vectors. It is a field, so that it is kept where they would not fit. */
export function specialsField(parts: readonly FieldPart[], isDouble: boolean): RecordField {
  const window = new QwordWindow();
  return {
    key: `specials ${isDouble} ${parts.map(({ field, bits }) => `${field.key} ${bits}`)}`,
    qwords: 1,
    readerFor: (event) => {
      const { cursor } = event;
      const vectors = parts.flatMap(({ field, bits }) => {
        const finder = field.readerFor(event);
        return typeof finder === 'object' ? [{ finder, most: bits >> 6 }] : [];
      });
      const specialsOf = (from: number, to: number): number => {
        const start = window.show(cursor.view, from, (to - from) >> 3, cursor.lowHalf);
        return specialsIn(window.words, start, start + ((to - from) >> 2), isDouble);
      };
      return (words, at) => {
        // Vectors mostly lie side by side, and are then tested as one.
        let found = 0;
        let from = 0;
        let to = 0;
        for (let v = 0; v < vectors.length; v++) {
          const { finder, most } = vectors[v];
          const qwords = Math.min(most, finder.find());
          if (qwords === 0) continue;
          if (finder.at !== to) {
            found |= specialsOf(from, to);
            from = finder.at;
          }
          to = finder.at + 8 * qwords;
        }
        words[at] = found | specialsOf(from, to);
        words[at + 1] = 0;
        return 1;
      };
    },
  };
}

import type { Dump } from '../../format/attr';
import { QwordWindow } from '../../format/qwordWindow';
import type { PerfEvent } from '../../recording/events';
import type { Register, RegisterCatalog } from '../../recording/registers';
import type { RecordField } from './fieldCopier';
import { type Special, specialTest } from './floatBits';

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

/** Whether any lane of some vectors is of a special kind. It is a field, so that it is kept where they would not fit. */
export function specialField(parts: readonly FieldPart[], kind: Special, isDouble: boolean): RecordField {
  const [window, test] = [new QwordWindow(), specialTest(kind, isDouble)];
  const spansOfLayout = new Map<number, number[]>();
  return {
    key: `${kind} ${isDouble} ${parts.map(({ field, bits }) => `${field.key} ${bits}`)}`,
    qwords: 1,
    readerFor: (event) => (words, at, layout) => {
      const { view, start, lowHalf } = event.cursor;
      const spans = spansOfLayout.getOrInsertComputed(layout, () => spansOf(parts, event));
      let isFound = false;
      for (let i = 0; i < spans.length && !isFound; i += 2) {
        const from = window.show(view, start + spans[i], spans[i + 1], lowHalf);
        isFound = test(window.words, from, from + 2 * spans[i + 1]);
      }
      words[at] = Number(isFound);
      words[at + 1] = 0;
      return 1;
    },
  };
}

/** Pairs of an offset in the located sample and a count of qwords. Vectors that lie side by side make one. */
function spansOf(parts: readonly FieldPart[], event: PerfEvent): number[] {
  const spans: number[] = [];
  let end = 0;
  for (const { field, bits } of parts) {
    const finder = field.readerFor(event);
    if (typeof finder !== 'object') continue;
    const qwords = Math.min(bits >> 6, finder.find());
    if (qwords === 0) continue;
    if (finder.at !== end) spans.push(finder.at - event.cursor.start, 0);
    spans[spans.length - 1] += qwords;
    end = finder.at + 8 * qwords;
  }
  return spans;
}

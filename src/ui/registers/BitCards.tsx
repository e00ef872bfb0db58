import { type ReactNode, useDeferredValue } from 'react';
import { formatShare } from '../../values/units';
import { useSelection } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Answered } from '../widgets/Answered';
import { BarList, ColumnChart } from '../widgets/Bars';
import { Card } from '../widgets/Layout';

/** `isBits` is for a register of flags, which is no address. */
export function BitCards({ source, whole, isBits }: { source: string; whole: number; isBits?: boolean }): ReactNode {
  // So that the cards which are slower to draw are asked first, and drawn while these are counted.
  const selection = useDeferredValue(useSelection());
  const bits = useAnswer('bitProfile', { selection, source });
  const targets = useAnswer('topValues', isBits ? undefined : { selection, source: `region(${source})`, limit: 10 });
  return (
    <>
      <Card title="How often each bit is set">
        <Answered answer={bits}>
          {(value) =>
            value.bits.some(({ label }) => label) ? (
              <BarList
                bars={value.bits.flatMap((bar, bit) =>
                  bar.samples > 0 ? [{ ...bar, label: bar.label || 'reserved', note: `bit ${bit}` }] : [],
                )}
                whole={whole}
              />
            ) : (
              <ColumnChart
                bars={value.bits.map((bar, bit) => ({ ...bar, label: String(bit) })).reverse()}
                whole={whole}
                unit="bit "
                isAbsolute
                axis={({ label }) => (Number(label) % 8 === 0 ? label : '')}
              />
            )
          }
        </Answered>
      </Card>
      {!isBits && (
        <>
          <Card title="Alignment">
            <Answered answer={bits}>
              {({ alignment }) => (
                <ColumnChart bars={alignment} whole={whole} unit="aligned to " axis={({ label }) => label} />
              )}
            </Answered>
          </Card>
          <Card title="Points into">
            <Answered answer={targets}>
              {({ values, present }) => (
                <>
                  <BarList bars={values.map((value) => ({ ...value, label: value.text ?? '' }))} whole={whole} />
                  {present.weight < whole && (
                    <p className="dim">
                      {formatShare(whole - present.weight, whole)} points into nothing that was recorded. The heap is
                      known only with perf record -d.
                    </p>
                  )}
                </>
              )}
            </Answered>
          </Card>
        </>
      )}
    </>
  );
}

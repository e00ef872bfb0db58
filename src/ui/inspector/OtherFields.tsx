import type { ReactNode } from 'react';
import type { SampleDetail } from '../../query/views/inspector';
import { hex, hexDigits } from '../../values/words';
import { Facts } from '../widgets/Layout';
import { Hex, Narrow } from '../widgets/Values';
import { Section } from './Section';

export function OtherFields({ sample: { facts, counters, branches, stackCopy } }: { sample: SampleDetail }): ReactNode {
  const { words, wordBytes, pointers } = stackCopy;
  const fields = facts.map(({ name, text, clause }): [string, ReactNode] => [
    name,
    <Narrow key={name} clause={clause} className="mono">
      <Hex text={text ?? ''} />
      {name === 'time' && <span className="dim"> ns</span>}
    </Narrow>,
  ]);
  return (
    <>
      <Section title="Fields">
        <Facts facts={fields} />
      </Section>
      {counters.length > 0 && (
        <Section title="Counters">
          <Facts
            facts={counters.map(({ event = 'counter', value, enabled, running }) => [
              event,
              [
                value,
                enabled !== undefined && `enabled ${enabled} ns`,
                running !== undefined && `running ${running} ns`,
              ]
                .filter((part) => part !== false)
                .join(', '),
            ])}
          />
        </Section>
      )}
      {branches.length > 0 && (
        <Section title="Branches, newest first">
          <ol className="plain mono">
            {[...branches.entries()].map(([i, { from, to, flags }]) => (
              <li key={i}>
                {from} <span className="faint">→</span> {to} <span className="dim">{flags}</span>
              </li>
            ))}
          </ol>
        </Section>
      )}
      {words.length > 0 && (
        <Section title={`Stack copy, ${words.length * wordBytes} bytes`} isClosedAtFirst>
          <pre className="mono stack-copy">
            {words
              .map(
                (word, i) =>
                  `sp+${hex(i * wordBytes).padEnd(7)} ${hexDigits(word, wordBytes)}${pointers[i] ? `  → ${pointers[i]}` : ''}\n`,
              )
              .join('')}
          </pre>
        </Section>
      )}
    </>
  );
}

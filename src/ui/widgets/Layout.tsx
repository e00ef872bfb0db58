import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { Command } from './Command';

export function Card({
  title,
  tools,
  isWide,
  children,
}: {
  title: string;
  tools?: ReactNode;
  isWide?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <section className={isWide ? 'card wide' : 'card'} aria-label={title}>
      <header className="row wrap">
        <h3>{title}</h3>
        <span className="spacer" />
        {tools}
      </header>
      {children}
    </section>
  );
}

/** Says why a view is empty, and what fills it. */
export function Empty({
  title,
  command,
  children,
}: {
  title: string;
  command?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty" role="status">
      <strong>{title}</strong>
      {children && <p className="dim">{children}</p>}
      {command && <Command text={command} />}
    </div>
  );
}

export function Split({ main, side, sideSize }: { main: ReactNode; side: ReactNode; sideSize: string }): ReactNode {
  return (
    <Group className="split">
      <Panel minSize="20%">{main}</Panel>
      <Separator className="separator" aria-label="Resize the panes" />
      <Panel defaultSize={sideSize} minSize="300px" collapsible>
        {side}
      </Panel>
    </Group>
  );
}

export function Facts({ facts }: { facts: readonly (readonly [string, ReactNode])[] }): ReactNode {
  return (
    <dl className="facts">
      {[...facts.entries()].map(([index, [label, value]]) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Table({
  label,
  headings,
  numeric = [],
  children,
}: {
  label: string;
  headings: readonly ReactNode[];
  numeric?: readonly number[];
  children: ReactNode;
}): ReactNode {
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {[...headings.entries()].map(([column, heading]) => (
            <th key={column} className={numeric.includes(column) ? 'number' : undefined}>
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody data-roving>{children}</tbody>
    </table>
  );
}

import type { ReactNode } from 'react';
import type { OperandDetail } from '../../query/views/instruction';
import type { DumpDetail, RegisterDetail } from '../../query/views/registerDumps';
import { fieldValue, formatScalar, type Reading } from '../../values/readings';
import { hex } from '../../values/words';
import { narrow, setView, useSummary } from '../state/store';
import { roving } from '../widgets/roving';
import { Hex, Narrow } from '../widgets/Values';

export function accessWords(...uses: OperandDetail[]): string {
  const [isRead, isWritten] = [uses.some((use) => use.isRead), uses.some((use) => use.isWritten)];
  return isRead && isWritten ? 'read and written' : isRead ? 'read' : 'written';
}

export function RegisterName({
  register,
  text = register.name,
  isFirst,
}: {
  register: RegisterDetail;
  text?: string;
  isFirst?: boolean;
}): ReactNode {
  return (
    <button
      type="button"
      className="register-name mono"
      {...(isFirst !== undefined && roving(isFirst))}
      title={`All values of ${register.name}`}
      onClick={() => setView({ tab: 'registers', register: register.source })}
    >
      {text}
    </button>
  );
}

function BitFields({ register: { bitFields = [], value, source } }: { register: RegisterDetail }): ReactNode {
  const set = bitFields
    .map((field) => ({ ...field, value: fieldValue(value, field) }))
    .filter((field) => field.value !== 0);
  return set.map(({ name, width, value: bits }) => (
    <Narrow key={name} clause={`${source}.${name} == ${bits}`} className="tag">
      {width === 1 ? name : `${name}=${bits > 9 ? hex(bits) : bits}`}
    </Narrow>
  ));
}

interface Props {
  readonly dump: DumpDetail;
  readonly reading: Reading;
  /** A caller's registers, by mask bit, to show in place of the sample's. */
  readonly recovered?: ReadonlyMap<number, bigint>;
  readonly operands?: readonly OperandDetail[];
}

export function ScalarRegisters({ dump, reading, recovered, operands }: Props): ReactNode {
  const { little } = useSummary();
  const scalars = dump.registers.filter(({ kind, index }) => kind === 'scalar' && (!recovered || recovered.has(index)));
  if (dump.registers.length === 0)
    return (
      <p className="dim">
        This sample has no {dump.dump} registers. A kernel thread has none, and simpleperf and hiperf drop them once
        they have unwound the stack.
      </p>
    );
  return (
    <>
      <table className="scalars" aria-label={`${dump.dump} registers`}>
        <tbody data-roving={2}>
          {scalars.map((own, i) => {
            const value = recovered ? recovered.get(own.index) : own.isUnsaved ? undefined : own.value;
            const register = recovered ? { ...own, value: value ?? 0n, pointer: undefined, previous: undefined } : own;
            const { name, taskName, roles, previous, pointer, source } = register;
            const format = (number: bigint): string =>
              formatScalar(number, reading, number >> 32n ? 8 : dump.wordBytes, little);
            const uses = operands?.filter((each) => each.register.name === name) ?? [];
            const hasChanged = previous !== undefined && previous !== value;
            const clause = `${source} == ${hex(value ?? 0n)}`;
            return (
              <tr key={name} className={taskName === '' ? 'faint' : undefined}>
                <th scope="row">
                  <RegisterName register={register} isFirst={i === 0} />
                </th>
                <td className="changed">
                  {hasChanged && (
                    <span
                      role="img"
                      aria-label="changed"
                      title={`Was ${format(previous)} in this thread's previous sample`}
                    >
                      •
                    </span>
                  )}
                </td>
                <td className="mono number">
                  <button
                    type="button"
                    className="narrow"
                    {...roving(false)}
                    title={`Filter: ${clause}`}
                    aria-disabled={value === undefined || recovered !== undefined}
                    onClick={() => value !== undefined && !recovered && narrow(clause)}
                  >
                    {value === undefined ? <span className="faint">not captured</span> : <Hex text={format(value)} />}
                  </button>
                </td>
                <td className="notes">
                  {taskName !== undefined && taskName !== name && (
                    <span className="tag">{taskName || 'unused by a 32-bit task'}</span>
                  )}
                  {roles
                    .filter((role) => role !== taskName && role !== name && !(recovered && role.startsWith('arg')))
                    .map((role) => (
                      <span key={role} className="tag">
                        {role}
                      </span>
                    ))}
                  {uses.length > 0 && <span className="tag accent">{accessWords(...uses)}</span>}
                  {value !== undefined && <BitFields register={register} />}
                  {register.isFloat && reading === 'hex' && value !== undefined && (
                    <code className="dim">{formatScalar(value, 'float', 8, little)}</code>
                  )}
                  {register.copyOf && <span className="dim">a copy of {register.copyOf}</span>}
                  {pointer && taskName !== '' && !(pointer === 'stack' && roles.includes('sp')) && (
                    <code className="dim clip" title={pointer}>
                      → {pointer}
                    </code>
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {scalars.some(({ previous, value }) => previous !== undefined && previous !== value) && !recovered && (
        <small className="dim">
          <span className="changed">•</span> changed since this thread's previous sample
        </small>
      )}
    </>
  );
}

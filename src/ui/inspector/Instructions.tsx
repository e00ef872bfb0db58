import type { ReactNode } from 'react';
import type { InstructionDetail, InstructionsAround, OperandDetail } from '../../query/views/instruction';
import { decimalOf } from '../../values/readings';
import { hex } from '../../values/words';
import { Hex } from '../widgets/Values';
import { Lanes, likelyReading } from './Lanes';
import { MaskStrip } from './MaskStrip';
import { accessWords, RegisterName } from './ScalarRegisters';
import { Section } from './Section';

function OperandValue({
  operand: { register, bits },
  instruction,
}: {
  operand: OperandDetail;
  instruction: InstructionDetail;
}): ReactNode {
  if (register.kind === 'mask') return <MaskStrip register={register} lanes={instruction.maskLanes} />;
  if (register.kind === 'scalar') {
    const text = hex(BigInt.asUintN(bits, register.value));
    return (
      <code>
        <Hex text={text} /> <span className="dim">{text.length > 3 && decimalOf(text)}</span>
      </code>
    );
  }
  const mask = instruction.registers.find(
    (each) => each.register.kind === 'mask' && instruction.operands.includes(`{${each.written}}`),
  )?.register.value;
  return <Lanes register={register} reading={likelyReading(register, instruction)} bits={bits} mask={mask} />;
}

function Operands({ instruction }: { instruction: InstructionDetail }): ReactNode {
  const { registers, memory } = instruction;
  const scalars = registers.filter(({ register }) => register.kind === 'scalar');
  return (
    <div className="operands">
      {(scalars.length > 0 || memory) && (
        <div className="row wrap">
          {scalars.map((operand) => (
            <span key={operand.written} className="row operand">
              <RegisterName register={operand.register} text={operand.written} />
              <OperandValue operand={operand} instruction={instruction} />
              <span className="tag">{accessWords(operand)}</span>
            </span>
          ))}
          {memory && (
            <code>
              <span className="dim">address</span> <Hex text={hex(memory.address)} />{' '}
              {memory.pointer && <span className="dim">→ {memory.pointer}</span>}
            </code>
          )}
        </div>
      )}
      <div className="lane-rows">
        {registers.map(
          (operand) =>
            operand.register.kind !== 'scalar' && (
              <div key={operand.written}>
                <span>
                  <RegisterName register={operand.register} text={operand.written} />
                  <small className="dim">{accessWords(operand)}</small>
                </span>
                <OperandValue operand={operand} instruction={instruction} />
              </div>
            ),
        )}
      </div>
    </div>
  );
}

const ROLE_WORDS = { previous: 'just before', sampled: 'sampled, about to run' };

export function Instructions({
  around: { instructions, source, jumpsFrom },
}: {
  around: InstructionsAround;
}): ReactNode {
  return (
    <Section title="Instruction" tools={source && <code className="dim">{source}</code>}>
      <ol className="instructions">
        {instructions.map((instruction) => (
          <li
            key={instruction.offset}
            className={instruction.role}
            aria-label={instruction.role && `${instruction.role} instruction`}
          >
            <div className="row">
              <code className="faint number offset">{instruction.offset}</code>
              <code className="clip spacer" title={`${instruction.mnemonic} ${instruction.operands}`}>
                {instruction.mnemonic} {instruction.operands}
              </code>
              {instruction.role && (
                <span className={instruction.role === 'sampled' ? 'tag accent' : 'tag'}>
                  {ROLE_WORDS[instruction.role]}
                </span>
              )}
            </div>
            {instruction.role && <Operands instruction={instruction} />}
          </li>
        ))}
      </ol>
      {jumpsFrom.length > 0 && (
        <small className="dim">
          The jump at {jumpsFrom.slice(0, 3).join(' or ')} also leads here, so what ran just before is not known.
        </small>
      )}
    </Section>
  );
}

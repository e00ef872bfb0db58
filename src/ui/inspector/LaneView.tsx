import { type ReactNode, useState } from 'react';
import type { InstructionsAround } from '../../query/views/instruction';
import type { RegisterDetail } from '../../query/views/registerDumps';
import { setView, useView } from '../state/store';
import { LANE_READINGS, type LaneReading, type View } from '../state/view';
import { Checkbox, Segmented, Select } from '../widgets/Choice';
import { Lanes, likelyReading } from './Lanes';
import { MaskStrip } from './MaskStrip';
import { RegisterName } from './ScalarRegisters';
import { Section } from './Section';

const PART_NAMES: Record<number, string> = { 128: 'XMM', 256: 'YMM', 512: 'ZMM' };
const DRAWN_AT_ONCE = 5;

export function LaneView({
  registers,
  around,
}: {
  registers: readonly RegisterDetail[];
  around?: InstructionsAround;
}): ReactNode {
  const [chosen, maskName = '', part] = [useView('lanes'), useView('overlay'), useView('vectorBits')];
  const [showsZero, setShowsZero] = useState(false);
  const [vectors, masks] = ['vector', 'mask'].map((kind) => registers.filter((register) => register.kind === kind));
  const fullBits = 64 * Math.max(0, ...vectors.map(({ qwords }) => qwords));
  const parts = Object.entries(PART_NAMES).filter(
    ([bits]) => Number(bits) <= fullBits && /^[XYZ]MM/.test(vectors[0].name),
  );
  const bits = Math.min(fullBits, Number(part) || fullBits);
  const zero = vectors.filter(({ value }) => value === 0n);
  const usedBy = ({ name }: RegisterDetail): InstructionsAround['instructions'][number] | undefined =>
    around?.instructions.findLast(
      (instruction) => instruction.laneType && instruction.registers.some(({ register }) => register.name === name),
    );
  const readingOf = (register: RegisterDetail): LaneReading => {
    const suggested = likelyReading(register, usedBy(register));
    return (
      chosen ??
      (register.laneType === 'u8' && suggested.endsWith('8')
        ? 'text'
        : suggested === 'u32' || suggested === 'u64'
          ? 'hex'
          : suggested)
    );
  };
  const tools = vectors.length > 0 && (
    <>
      {parts.length > 1 && (
        <Segmented
          label="Width"
          value={String(bits)}
          choices={parts}
          onChange={(next) => setView({ vectorBits: next as View['vectorBits'] })}
        />
      )}
      {masks.length > 0 && (
        <Select
          label="Mask to lay over the lanes"
          value={maskName}
          choices={[['', 'No mask'], ...masks.map(({ name }) => name)]}
          onChange={(overlay) => setView({ overlay })}
        />
      )}
      <Select
        label="Lane type"
        value={chosen ?? ''}
        choices={[['', 'Type: auto'], ...LANE_READINGS]}
        onChange={(lanes) => setView({ lanes: lanes || undefined })}
      />
    </>
  );
  return (
    <Section title="Lanes" tools={tools}>
      <div className="lane-rows">
        {masks.map((register) => (
          <div key={register.name}>
            <RegisterName register={register} />
            <MaskStrip
              register={register}
              lanes={
                register.value >> BigInt(usedBy(register)?.maskLanes ?? 64) ? undefined : usedBy(register)?.maskLanes
              }
            />
          </div>
        ))}
        {(showsZero ? vectors : vectors.filter(({ value }) => value !== 0n)).map((register, i) => (
          <div key={register.name}>
            <span>
              <RegisterName
                register={register}
                text={bits < fullBits ? `${PART_NAMES[bits]}${register.index}` : register.name}
              />
              <small className="dim">
                {readingOf(register)}{' '}
                {register.previous !== undefined && register.previous !== register.value && (
                  <span className="changed" title="Changed since this thread's previous sample">
                    •
                  </span>
                )}
              </small>
            </span>
            <Lanes
              register={register}
              reading={readingOf(register)}
              bits={Math.min(bits, 64 * register.qwords)}
              isLate={i >= DRAWN_AT_ONCE}
              mask={masks.find(({ name }) => name === maskName)?.value}
            />
          </div>
        ))}
      </div>
      {zero.length > 0 && (
        <Checkbox label={`Show the ${zero.length} that are all zero`} isOn={showsZero} onChange={setShowsZero} />
      )}
    </Section>
  );
}

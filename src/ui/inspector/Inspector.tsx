import './inspector.css';
import { ChevronDown, ChevronUp } from 'lucide-react';
import { memo, type ReactNode, useRef, useState } from 'react';
import type { SampleDetail } from '../../query/views/inspector';
import type { InstructionsAround } from '../../query/views/instruction';
import { quoted } from '../../values/clauses';
import { READINGS } from '../../values/readings';
import { formatCount } from '../../values/units';
import type { Cursor } from '../samples/useCursor';
import { setView, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { Failure } from '../widgets/Answered';
import { Segmented } from '../widgets/Choice';
import { Command } from '../widgets/Command';
import { IconButton } from '../widgets/IconButton';
import { scrollIntoView } from '../widgets/scrollIntoView';
import { useSize } from '../widgets/useSize';
import { Narrow } from '../widgets/Values';
import { Instructions } from './Instructions';
import { IsNarrow } from './Lanes';
import { LaneView } from './LaneView';
import { OtherFields } from './OtherFields';
import { ScalarRegisters } from './ScalarRegisters';
import { Section } from './Section';
import { StackFrames } from './StackFrames';

const NARROW_WIDTH = 490;

function DetailsView({ sample, around }: { sample: SampleDetail; around?: InstructionsAround }): ReactNode {
  const [wantedDump, reading = 'hex'] = [useView('dump'), useView('reading')];
  const [chosenFrame, setChosenFrame] = useState({ key: '', index: -1 });
  const frameIndex = chosenFrame.key === sample.key ? chosenFrame.index : -1;
  const frame = sample.frames[frameIndex];
  const dump =
    sample.dumps.find((each) => each.dump === (frame ? 'user' : wantedDump)) ??
    sample.dumps.find(({ registers }) => registers.length > 0) ??
    sample.dumps[0];
  const sampled = around?.instructions.find(({ role }) => role === 'sampled');
  const hasVectors = dump?.registers.some(({ kind }) => kind !== 'scalar');
  const dumpChoice = sample.dumps.length > 1 && (
    <Segmented
      label="Dump"
      value={dump.dump}
      choices={sample.dumps.map((each) => each.dump)}
      onChange={(chosen) => setView({ dump: chosen })}
    />
  );
  return (
    <>
      {around && <Instructions around={around} />}
      {hasVectors && <LaneView registers={dump.registers} around={around} />}
      {dump ? (
        <Section
          title="Registers"
          tools={
            <>
              {dumpChoice}
              {dump.registers.length > 0 && (
                <Segmented
                  label="Read values as"
                  value={reading}
                  choices={READINGS}
                  onChange={(chosen) => setView({ reading: chosen })}
                />
              )}
            </>
          }
        >
          {frame && (
            <p key={frameIndex} ref={scrollIntoView} className="dim">
              As recovered for <code>{frame.code}</code>. The registers that calls do not preserve are lost.{' '}
              <button type="button" className="link" onClick={() => setChosenFrame({ key: '', index: -1 })}>
                Back to the sample
              </button>
            </p>
          )}
          <ScalarRegisters
            dump={dump}
            reading={reading}
            recovered={frame?.recovered}
            operands={frame ? undefined : sampled?.registers}
          />
        </Section>
      ) : (
        <Section title="Registers">
          <p className="dim">This event sampled no registers. To have them, record with:</p>
          <Command text="perf record -I --user-regs ./app" />
        </Section>
      )}
      <StackFrames
        sample={sample}
        chosen={frameIndex}
        onChoose={(index) => setChosenFrame({ key: sample.key, index })}
      />
      <OtherFields sample={sample} />
    </>
  );
}

/** The table beside it is drawn at each scroll and each new selection. */
const Details = memo(DetailsView);

export function Inspector({ cursor, total }: { cursor: Cursor; total: number }): ReactNode {
  const question = total > 0 && cursor.key ? { key: cursor.key } : undefined;
  const { value: sample, error, isStale } = useAnswer('sampleDetail', question);
  const around = useAnswer('instructionsAround', question).value;
  const pane = useRef<HTMLElement>(null);
  const { width } = useSize(pane);
  return (
    <aside ref={pane} className="pane inspector" aria-label="Inspector" aria-busy={isStale}>
      {sample && (
        <header className="toolbar">
          <h2 className="number">Sample {formatCount(cursor.index + 1)}</h2>
          <span className="clip spacer">
            <Narrow clause={sample.func && `func == ${quoted(sample.func)}`} className="mono clip">
              {sample.code}
            </Narrow>
          </span>
          <IconButton
            label="Previous sample"
            icon={ChevronUp}
            disabled={cursor.index === 0}
            onClick={() => cursor.moveTo(cursor.index - 1)}
          />
          <IconButton
            label="Next sample"
            icon={ChevronDown}
            disabled={cursor.index + 1 >= total}
            onClick={() => cursor.moveTo(cursor.index + 1)}
          />
        </header>
      )}
      <div className="scroll">
        <IsNarrow value={width < NARROW_WIDTH}>
          {error ? <Failure error={error} /> : sample && <Details sample={sample} around={around} />}
        </IsNarrow>
      </div>
    </aside>
  );
}

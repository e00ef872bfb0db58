import '../widgets/widgets.css';
import '../widgets/charts.css';
import './shell.css';
import { Columns3 } from 'lucide-react';
import { type ReactNode, type RefObject, useEffect, useRef } from 'react';
import { Dialogs } from '../dialogs/Dialogs';
import { FilterBar } from '../filter/FilterBar';
import { FlameView } from '../flame/FlameView';
import { FunctionsView } from '../functions/FunctionsView';
import { RecordingView } from '../recording/RecordingView';
import { RegistersView } from '../registers/RegistersView';
import { SamplesView } from '../samples/SamplesView';
import { applyArchitecture, markPainted, verifyFile } from '../state/session';
import { setView, showDialog, useSelection, useStore, useSummary, useView } from '../state/store';
import { useAnswer } from '../state/useAnswer';
import { TABS } from '../state/view';
import { Timeline } from '../timeline/Timeline';
import { Empty } from '../widgets/Layout';
import { Notices } from '../widgets/Notices';
import { roving } from '../widgets/roving';
import { Banners } from './Banners';
import { Header } from './Header';
import { MeasureNote, SelectionContext } from './MeasureNote';
import { NoneSelected } from './NoneSelected';
import { useShortcuts } from './shortcuts';

/** React skips an element that it has seen, so these are drawn only when their own state changes. */
const VIEWS: Record<(typeof TABS)[number], [title: string, view: ReactNode]> = {
  samples: ['Samples', <SamplesView key="samples" whenEmpty={<NoneSelected />} />],
  registers: ['Registers', <RegistersView key="registers" />],
  functions: ['Functions', <FunctionsView key="functions" />],
  flame: ['Flame graph', <FlameView key="flame" />],
  recording: ['Recording', <RecordingView key="recording" />],
};
const FRAME = { header: <Header />, banners: <Banners />, timeline: <Timeline />, dialogs: <Dialogs /> };

const VERIFY_EVERY_MS = 2000;

function useOpenFile(): void {
  const { name } = useSummary();
  const architecture = useView('arch');
  const applied = useRef(architecture);
  useEffect(() => {
    if (applied.current !== architecture) applyArchitecture(architecture);
    applied.current = architecture;
  }, [architecture]);
  useEffect(() => {
    document.title = `${name} – Perflens`;
    const timer = setInterval(verifyFile, VERIFY_EVERY_MS);
    return () => {
      document.title = 'Perflens';
      clearInterval(timer);
    };
  }, [name]);
}

/** A step to another view removes the button that had the focus, and Tab would then start from the top of the page. */
function useFocusKept(): RefObject<HTMLDivElement | null> {
  const panel = useRef<HTMLDivElement>(null);
  const place = `${useView('tab')} ${useView('register')}`;
  const last = useRef(place);
  useEffect(() => {
    if (place !== last.current && document.activeElement === document.body)
      (panel.current?.querySelector<HTMLElement>('[role="grid"]') ?? panel.current)?.focus({ preventScroll: true });
    last.current = place;
  }, [place]);
  return panel;
}

export function Workspace(): ReactNode {
  const { whyEmpty, isComplete, hasTimes } = useSummary();
  const tab = useView('tab') ?? 'samples';
  const size = useAnswer('selectionSize', { selection: useSelection() });
  useShortcuts();
  useOpenFile();
  const panel = useFocusKept();
  const isWithoutRows = tab !== 'samples' || whyEmpty !== undefined || size.error !== undefined;
  useEffect(() => {
    if (isComplete && isWithoutRows) markPainted('ready');
  }, [isComplete, isWithoutRows]);
  const weighedEvent = tab !== 'samples' && size.value?.leftOut ? size.value.event : undefined;
  useEffect(() => useStore.setState({ weighedEvent }), [weighedEvent]);
  const emptyView =
    tab === 'recording' ? undefined : whyEmpty ? (
      <Empty title="This recording has no samples">{whyEmpty}</Empty>
    ) : (
      size.value?.samples === 0 && tab !== 'samples' && <NoneSelected />
    );
  return (
    <div className="workspace">
      {FRAME.header}
      <main>
        <Notices />
        {FRAME.banners}
        {hasTimes && FRAME.timeline}
        {!whyEmpty && <FilterBar size={size} />}
        <div className="tabs">
          <div role="tablist" aria-label="Views" data-roving>
            {TABS.map((name) => (
              <button
                key={name}
                id={`tab-${name}`}
                type="button"
                role="tab"
                aria-selected={name === tab}
                {...roving(name === tab)}
                onClick={() => setView({ tab: name })}
              >
                {VIEWS[name][0]}
              </button>
            ))}
          </div>
          {tab !== 'samples' && tab !== 'recording' && <MeasureNote size={size.value} />}
          {tab === 'samples' && !whyEmpty && (
            <button type="button" className="button quiet" onClick={() => showDialog('columns')}>
              <Columns3 size={15} /> Columns
            </button>
          )}
        </div>
        <div ref={panel} className="view" role="tabpanel" tabIndex={-1} aria-labelledby={`tab-${tab}`}>
          <SelectionContext value={size.value}>{emptyView || VIEWS[tab][1]}</SelectionContext>
        </div>
      </main>
      {FRAME.dialogs}
    </div>
  );
}

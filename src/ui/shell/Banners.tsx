import { Cpu, TriangleAlert, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ARCHITECTURES } from '../../arch';
import { setView, useSummary, useView } from '../state/store';
import { Select } from '../widgets/Choice';
import { IconButton } from '../widgets/IconButton';

export function ArchitectureSelect(): ReactNode {
  const architecture = useView('arch') ?? '';
  return (
    <Select
      label="Architecture"
      value={architecture}
      choices={[['', 'Choose…'], ...ARCHITECTURES.map(({ name }) => name)]}
      onChange={(arch) => setView({ arch, columns: undefined })}
    />
  );
}

/** What the user must know before trusting the rows. */
export function Banners(): ReactNode {
  const { problems, unnamed, machine, isComplete, whyEmpty } = useSummary();
  const [isDismissed, setIsDismissed] = useState(false);
  const architecture = useView('arch');
  const warnings = problems.filter(({ severity }) => severity === 'warning');
  return (
    <>
      {warnings.length > 0 && !isDismissed && !whyEmpty && (
        <div className="notice caution" role="alert">
          <TriangleAlert size={15} />
          <span className="spacer">
            {warnings[0].message}{' '}
            <button type="button" className="link" onClick={() => setView({ tab: 'recording' })}>
              {warnings.length > 1 ? `${warnings.length - 1} more` : 'Details'}
            </button>
          </span>
          <IconButton label="Dismiss" icon={X} onClick={() => setIsDismissed(true)} />
        </div>
      )}
      {unnamed && !architecture && isComplete && !ARCHITECTURES.some(({ name }) => name === machine) && (
        <div className="notice" role="status">
          <Cpu size={15} />
          <span>This file names no architecture that Perflens knows, so registers are named by bit. Which is it?</span>
          {unnamed.suggestion && (
            <button
              type="button"
              className="button primary"
              onClick={() => setView({ arch: unnamed.suggestion, columns: undefined })}
            >
              Use {unnamed.suggestion}, which it looks like
            </button>
          )}
          <ArchitectureSelect />
        </div>
      )}
    </>
  );
}

import type { ReactNode } from 'react';
import { ExpressionBox } from '../filter/ExpressionBox';
import { setView } from '../state/store';
import { Card } from '../widgets/Layout';

export function ExpressionCard(): ReactNode {
  return (
    <Card title="Profile an expression">
      <div className="row">
        <ExpressionBox
          label="Expression to profile"
          placeholder="Any integer expression, then Enter"
          onSubmit={(register) => setView({ register })}
        />
      </div>
    </Card>
  );
}

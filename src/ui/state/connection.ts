import { proxy, type Remote, wrap } from 'comlink';
import type { Progress } from '../../io/task';
import type { Summary } from '../../query/views/summary';
import type { Engine, Report } from '../../worker/engine';
import { startWorker } from '../../worker/start';

export interface Call<T> {
  readonly result: Promise<T>;
  cancel(): void;
}

export interface ConnectionListener {
  onProgress(progress: Progress | undefined): void;
  onFirstSamples(summary: Summary): void;
}

const CLOSE_GRACE_MS = 500;

/** One worker, which holds one recording. */
export class Connection {
  readonly engine: Remote<Engine>;
  listener?: ConnectionListener;
  private readonly worker = startWorker();
  private readonly running = new Map<number, Progress | undefined>();
  private readonly failure: Promise<never>;
  private calls = 0;

  constructor() {
    this.engine = wrap<Engine>(this.worker);
    this.failure = new Promise((_, reject) => {
      this.worker.onerror = () =>
        reject(new Error('Perflens could not start its reader. Check your connection, and reload the page.'));
    });
    this.failure.catch(() => {});
    this.engine.listen(proxy((report) => this.receive(report)));
  }

  call<T>(start: (engine: Remote<Engine>, call: number) => Promise<T>): Call<T> {
    const call = ++this.calls;
    this.running.set(call, undefined);
    const result = new Promise<T>((resolve, reject) => {
      start(this.engine, call).then(resolve, reject);
      // Only the first call can meet a worker that failed to start.
      if (call === 1) this.failure.catch(reject);
    });
    const finish = (): void => {
      this.running.delete(call);
      this.publish();
    };
    result.then(finish, finish);
    return { result, cancel: () => void this.engine.cancel(call) };
  }

  cancelAll(): void {
    for (const call of this.running.keys()) this.engine.cancel(call);
  }

  /** The worker gets a moment to remove its temporary file. If it cannot, the next worker does. */
  close(): void {
    this.listener = undefined;
    const end = (): void => this.worker.terminate();
    this.engine.close().then(end, end);
    setTimeout(end, CLOSE_GRACE_MS);
  }

  private receive(report: Report): void {
    if ('firstSamples' in report) {
      this.listener?.onFirstSamples(report.firstSamples);
      return;
    }
    if (this.running.has(report.call)) this.running.set(report.call, report.progress);
    this.publish();
  }

  private publish(): void {
    this.listener?.onProgress([...this.running.values()].find(Boolean));
  }
}

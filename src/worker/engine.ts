import { architectureNamed } from '../arch';
import { blobSource } from '../io/blobSource';
import { messageOf } from '../io/errors';
import { openBrowserScratch, removeOrphanedScratch } from '../io/opfs';
import { SavedOutput } from '../io/savedOutput';
import type { InputFile } from '../io/source';
import { Spill } from '../io/spill';
import { type Progress, Task } from '../io/task';
import { Analysis } from '../query/analysis';
import { type ExportRequest, exportSamples } from '../query/export';
import { packedFiles } from '../query/export/pack';
import type { Write } from '../query/export/textSink';
import { writeZip } from '../query/export/zip';
import { addLaterSymbols, holdsRecording, openAnalysis, type SymbolReport } from '../query/opening/open';
import { fetchFile, fetchManifest, type RemoteInputs } from '../query/opening/remoteInputs';
import { QUESTIONS, type QuestionName } from '../query/questions';
import { type Summary, summary } from '../query/views/summary';

export interface PickedFile {
  /** With its path within a dropped folder. */
  readonly name: string;
  readonly blob: Blob;
}

export interface OpenRequest {
  readonly files?: readonly PickedFile[];
  /** Given for their symbols alone. */
  readonly symbolFiles?: readonly PickedFile[];
  readonly urls?: readonly string[];
  readonly symbolUrls?: readonly string[];
  readonly manifestUrl?: string;
  readonly architecture?: string;
  readonly wantsFirstSamples?: boolean;
}

export interface Loaded {
  readonly summary: Summary;
  readonly symbols?: SymbolReport;
}

export type Report = { readonly call: number; readonly progress: Progress } | { readonly firstSamples: Summary };

/** A short call shows no progress, and each report costs a repaint, which competes with the work. */
const REPORT_EVERY_MS = 250;
const FIRST_ROWS_WAIT_MS = 150;

/** A timer would be clamped to 4 ms. */
function nextMacrotask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

/** The worker's side of one recording. A long call has a number, by which it reports progress and is cancelled. */
export class Engine {
  private analysis!: Analysis;
  private report: (report: Report) => void = () => {};
  private readonly spill = new Spill(openBrowserScratch);
  private readonly tasks = new Map<number, Task>();

  private onPageAnswered = (): void => {};

  listen(report: (report: Report) => void): void {
    this.report = report;
    // There is no such storage on file: pages, and so nothing to remove.
    removeOrphanedScratch().catch(() => {});
  }

  /** Undefined where the local server was started without a file. */
  open(call: number, request: OpenRequest): Promise<Loaded | undefined> {
    return this.run(call, async (task) => {
      const { spill } = this;
      const given: RemoteInputs = request.manifestUrl
        ? await fetchManifest(request.manifestUrl, spill, task)
        : { inputs: [], symbols: [] };
      const inputs = request.files ? this.inputsOf(request.files) : given.inputs;
      const faults: string[] = [];
      for (const url of request.urls ?? []) inputs.push(await fetchFile(url, spill, task));
      for (const url of request.symbolUrls ?? [])
        await fetchFile(url, spill, task).then(
          (file) => given.symbols.push(file),
          (error) => faults.push(messageOf(error)),
        );
      if (inputs.length === 0 && !request.files) return undefined;
      const onFirstSamples = async (first: Analysis): Promise<void> => {
        this.analysis = first;
        this.report({ firstSamples: await summary(first) });
        // The first rows would wait many turns behind the load.
        await new Promise<void>((resume) => {
          this.onPageAnswered = resume;
          setTimeout(resume, FIRST_ROWS_WAIT_MS);
        });
      };
      const architecture = architectureNamed(request.architecture ?? given.architecture);
      const opened = await openAnalysis(inputs, {
        spill,
        task,
        symbols: [...given.symbols, ...this.inputsOf(request.symbolFiles ?? [])],
        locator: given.locator,
        architecture,
        onFirstSamples: request.wantsFirstSamples ? onFirstSamples : undefined,
      });
      this.analysis = opened.analysis;
      return {
        summary: await summary(this.analysis),
        symbols: { ...opened.symbols, faults: [...faults, ...opened.symbols.faults] },
      };
    });
  }

  ask(call: number, name: QuestionName, parameters: unknown): Promise<unknown> {
    const answer = this.run<unknown>(call, (task) => QUESTIONS[name](this.analysis, parameters as never, task));
    if (name === 'page') answer.then(this.onPageAnswered, () => {});
    return answer;
  }

  addSymbols(call: number, files: readonly PickedFile[]): Promise<Loaded> {
    return this.run(call, async (task) => {
      const symbols = await addLaterSymbols(this.analysis, this.inputsOf(files), this.spill, task);
      return { ...(await this.setArchitecture(this.analysis.options.architecture?.name)), symbols };
    });
  }

  holdsRecording(files: readonly PickedFile[]): Promise<boolean> {
    return holdsRecording(this.inputsOf(files));
  }

  async setArchitecture(name: string | undefined): Promise<Loaded> {
    const { recording, options } = this.analysis;
    this.analysis = new Analysis(recording, { ...options, architecture: architectureNamed(name) }, this.analysis);
    return { summary: await summary(this.analysis) };
  }

  export(call: number, request: ExportRequest): Promise<Blob> {
    return this.save(call, (write, task) => exportSamples(this.analysis, request, write, task));
  }

  pack(call: number, appHtml: string): Promise<Blob> {
    return this.save(call, async (write, task) =>
      writeZip(await packedFiles(this.analysis, appHtml, task), write, task),
    );
  }

  verify(): Promise<void> {
    return this.analysis.recording.parts.store.verify();
  }

  cancel(call: number): void {
    const task = this.tasks.get(call);
    if (task) task.cancelled = true;
  }

  close(): Promise<void> {
    for (const call of this.tasks.keys()) this.cancel(call);
    return this.spill.close();
  }

  private inputsOf(files: readonly PickedFile[]): InputFile[] {
    return files.map(({ name, blob }) => ({
      name,
      source: blobSource(blob, name),
    }));
  }

  private save(call: number, produce: (write: Write, task: Task) => Promise<void>): Promise<Blob> {
    return this.run(call, async (task) => {
      const output = new SavedOutput();
      try {
        await produce(output.write, task);
      } catch (error) {
        await output.discard();
        throw error;
      }
      return output.finish();
    });
  }

  private async run<T>(call: number, work: (task: Task) => Promise<T>): Promise<T> {
    let nextReportAt = performance.now() + REPORT_EVERY_MS;
    const task = new Task((progress) => {
      if (performance.now() >= nextReportAt) {
        nextReportAt = performance.now() + REPORT_EVERY_MS;
        this.report({ call, progress });
      }
      return nextMacrotask();
    });
    this.tasks.set(call, task);
    try {
      return await work(task);
    } catch (error) {
      throw Object.assign(new Error(messageOf(error)), { name: (error as Error).name });
    } finally {
      this.tasks.delete(call);
    }
  }
}

import type { IdColumn } from '../columns/ids';
import { BUDGETS } from '../io/limits';
import { Memo } from '../io/memo';
import type { Task } from '../io/task';
import { type Code, type CodeOptions, codeOf } from '../recording/code';
import type { Locations } from '../recording/locations';
import type { Names } from '../recording/names';
import type { Recording } from '../recording/recording';
import { RegisterCatalog } from '../recording/registers';
import { sampleStacks } from '../recording/sampleStacks';
import type { Stacks } from '../recording/stacks';
import type { Unwinder } from '../recording/unwinder';
import { CallTree } from './code/callTree';
import { Listings } from './code/listings';
import { type NamedField, sampleFields } from './fields/recordFields';
import { Scanner } from './fields/scan';
import { inferLaneTypes, type LaneTypes } from './registers/laneTypes';
import { SelectedValues } from './selection/selectedValues';
import { Selector } from './selection/selector';

export interface AnalysisOptions extends CodeOptions {
  /** For a single question, where no column is worth keeping. */
  readonly isOneOff?: boolean;
}

/** A recording with its names and its cached answers. New symbols or another architecture make a new one. */
export class Analysis {
  readonly catalog: RegisterCatalog;
  readonly fields: ReadonlyMap<string, NamedField>;
  readonly scanner: Scanner;
  readonly locations: Locations;
  readonly stacks: Stacks;
  readonly names: Names;
  readonly unwinder: Unwinder;
  readonly selector: Selector;
  readonly values: SelectedValues;
  readonly listings: Listings;
  private readonly tree = new Memo<CallTree>();
  private readonly types = new Memo<LaneTypes>();

  /** What does not depend on symbols is taken over from `earlier`, an analysis of the same recording. */
  constructor(
    readonly recording: Recording,
    readonly options: AnalysisOptions,
    earlier?: Analysis,
    private readonly code: Code = codeOf(recording, options, earlier?.code),
  ) {
    const architecture = options.architecture ?? recording.architecture;
    const same = earlier?.catalog.architecture === architecture ? earlier : undefined;
    this.catalog = same?.catalog ?? new RegisterCatalog(recording.events, architecture);
    this.fields = same?.fields ?? sampleFields(recording);
    this.scanner = same?.scanner ?? new Scanner(recording, options.isOneOff ? 0 : BUDGETS.columnCache);
    ({ locations: this.locations, stacks: this.stacks, names: this.names, unwinder: this.unwinder } = code);
    this.selector = new Selector(this);
    this.values = new SelectedValues(this);
    this.listings = new Listings(this);
  }

  /** The location of each row's ip, with all of them named. With `only`, the other rows may be left out. */
  async leaves(task: Task, only?: Uint32Array): Promise<IdColumn> {
    const leaves = await this.locations.leaves(task, only);
    await this.names.update(task);
    return leaves;
  }

  callTree(task: Task): Promise<CallTree> {
    return this.tree.get('', task, async () => {
      const leaves = await this.leaves(task);
      const whole = await sampleStacks(leaves, this.stacks, this.unwinder, this.code.early, task);
      const tree = new CallTree(whole, leaves, this.stacks, this.names);
      await task.inSlices('Building stacks', leaves.length, async (from, stacks) => {
        whole.fill(from, stacks);
        await this.names.update(task);
        tree.placeRows(from, stacks);
      });
      return tree;
    });
  }

  laneTypes(task: Task): Promise<LaneTypes> {
    return this.types.get('', task, () => inferLaneTypes(this, task));
  }
}

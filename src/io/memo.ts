import { Cancelled, type Task } from './task';

/** The last few answers by key. Callers share a computation, and take it over if its starter cancels. */
export class Memo<T> {
  /** The least recently used comes first. */
  private readonly entries = new Map<string, { answer: Promise<T>; cost: number }>();

  /** The costs of the answers add up to at most `capacity`, but the newest always stays. */
  constructor(private readonly capacity = 1) {}

  async get(key: string, task: Task, compute: () => Promise<T>, cost = 1): Promise<T> {
    for (;;) {
      const entry = this.entries.get(key) ?? { answer: compute(), cost };
      this.entries.delete(key);
      this.makeRoom(entry.cost);
      this.entries.set(key, entry);
      try {
        return await entry.answer;
      } catch (error) {
        if (this.entries.get(key) === entry) this.entries.delete(key);
        if (!(error instanceof Cancelled) || task.cancelled) throw error;
      }
    }
  }

  private makeRoom(wanted: number): void {
    let excess = wanted - this.capacity;
    for (const { cost } of this.entries.values()) excess += cost;
    for (const [key, { cost }] of this.entries) {
      if (excess <= 0) return;
      this.entries.delete(key);
      excess -= cost;
    }
  }
}

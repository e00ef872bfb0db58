import { withRoom } from './arrays';
import { TripleInterner } from './interner';

export const ROOT = 0;

/**
 * Gives each distinct path of labels a dense id, which is above its parent's. A new path mostly goes on with more new
 * nodes. Those follow their parent and need no place in the hash table, which so stays small enough to be fast.
 */
export class PrefixTree {
  count = 1;
  /** For each node: its parent, its label, and the child that was last found in the hash table. */
  private words = new Int32Array(3 * 256).fill(-1, 0, 2);
  private readonly branches = new TripleInterner();
  private nodeOfBranch = new Int32Array(256);

  parent(node: number): number {
    return this.words[3 * node];
  }

  label(node: number): number {
    return this.words[3 * node + 1];
  }

  child(parent: number, label: number): number {
    const next = parent + 1;
    if (next === this.count) return this.add(parent, label);
    if (this.parent(next) === parent && this.label(next) === label) return next;
    const recent = this.words[3 * parent + 2];
    return recent !== ROOT && this.label(recent) === label ? recent : this.branch(parent, label);
  }

  private branch(parent: number, label: number): number {
    const known = this.branches.count;
    const branch = this.branches.intern(parent, label, 0);
    if (branch === known) {
      this.nodeOfBranch = withRoom(this.nodeOfBranch, known + 1);
      this.nodeOfBranch[branch] = this.add(parent, label);
    }
    this.words[3 * parent + 2] = this.nodeOfBranch[branch];
    return this.nodeOfBranch[branch];
  }

  private add(parent: number, label: number): number {
    const node = this.count++;
    if (3 * node === this.words.length) this.words = withRoom(this.words, 3 * this.count);
    this.words[3 * node] = parent;
    this.words[3 * node + 1] = label;
    return node;
  }
}

import { withRoom } from './arrays';
import { TripleInterner } from './interner';

export const ROOT = 0;
const RECENT_BITS = 14;

/**
 * Gives each distinct path of labels a dense id, which is above its parent's. A new path mostly goes on with more new
 * nodes. Those follow their parent and need no place in the hash table, which so stays small enough to be fast.
 */
export class PrefixTree {
  count = 1;
  /** For each node: its parent and its label. */
  private words = new Int32Array(2 * 256).fill(-1, 0, 2);
  /** The latest lookups, by a hash. An entry is a parent + 1, a label and their node. */
  private readonly recent = new Int32Array(4 << RECENT_BITS);
  private readonly branches = new TripleInterner();
  private nodeOfBranch = new Int32Array(256);

  parent(node: number): number {
    return this.words[2 * node];
  }

  label(node: number): number {
    return this.words[2 * node + 1];
  }

  child(parent: number, label: number): number {
    const { recent } = this;
    const at = 4 * (Math.imul((parent + Math.imul(label, 0x85ebca77)) | 0, 0x9e3779b1) >>> (32 - RECENT_BITS));
    if (((recent[at] ^ (parent + 1)) | (recent[at + 1] ^ label)) !== 0) {
      recent[at] = parent + 1;
      recent[at + 1] = label;
      recent[at + 2] = this.find(parent, label);
    }
    return recent[at + 2];
  }

  private find(parent: number, label: number): number {
    const next = parent + 1;
    if (next === this.count) return this.add(parent, label);
    if (this.parent(next) === parent && this.label(next) === label) return next;
    const known = this.branches.count;
    const branch = this.branches.intern(parent, label, 0);
    if (branch === known) {
      this.nodeOfBranch = withRoom(this.nodeOfBranch, known + 1);
      this.nodeOfBranch[branch] = this.add(parent, label);
    }
    return this.nodeOfBranch[branch];
  }

  private add(parent: number, label: number): number {
    const node = this.count++;
    if (2 * node === this.words.length) this.words = withRoom(this.words, 2 * this.count);
    this.words[2 * node] = parent;
    this.words[2 * node + 1] = label;
    return node;
  }
}

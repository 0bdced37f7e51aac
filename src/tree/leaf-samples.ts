import { doubleCapacity } from "./arrays.js";

/** A page is one cache line: the offset of the next older page, and then sample indices. */
const PAGE_LENGTH = 16;
const INDICES_PER_PAGE = PAGE_LENGTH - 1;

/** The sample indices of each leaf, in order of arrival, as a linked list of pages. Offset 0 ends a list. */
export class LeafSamples {
  /** Two entries for each node: its sample count, and the offset of its newest page. */
  private heads = new Int32Array(2 * 16);
  private pages: Int32Array;
  private pageCount = 1;
  /** The head of the list of recycled pages. */
  private freePage = 0;

  constructor(expectedSampleCount: number) {
    this.pages = new Int32Array(Math.ceil((1.25 * expectedSampleCount) / PAGE_LENGTH + 4) * PAGE_LENGTH);
  }

  getCount(leaf: number): number {
    return this.heads[2 * leaf];
  }

  appendIndex(leaf: number, sampleIndex: number): void {
    const slot = this.heads[2 * leaf]++ % INDICES_PER_PAGE;
    const page = slot === 0 ? this.allocatePage(leaf) : this.heads[2 * leaf + 1];
    this.pages[page + 1 + slot] = sampleIndex;
  }

  /** Stores the sample indices of a leaf, which must be empty. */
  setIndices(leaf: number, sampleIndices: Int32Array): void {
    while (2 * leaf >= this.heads.length) this.heads = doubleCapacity(this.heads);
    this.heads[2 * leaf] = sampleIndices.length;
    for (let start = 0; start < sampleIndices.length; start += INDICES_PER_PAGE) {
      const page = this.allocatePage(leaf);
      const { pages } = this;
      const end = Math.min(sampleIndices.length, start + INDICES_PER_PAGE);
      for (let i = start; i < end; i++) pages[page + 1 + i - start] = sampleIndices[i];
    }
  }

  /** Moves a leaf's sample indices to the start of `output`, and recycles its pages. */
  drainIndices(leaf: number, output: Int32Array): void {
    const { heads, pages } = this;
    let end = this.getCount(leaf);
    if (end === 0) return;
    const newestPage = heads[2 * leaf + 1];
    let oldestPage = 0;
    for (let page = newestPage; page !== 0; page = pages[page]) {
      const start = end - 1 - ((end - 1) % INDICES_PER_PAGE);
      for (let i = start; i < end; i++) output[i] = pages[page + 1 + i - start];
      end = start;
      oldestPage = page;
    }
    pages[oldestPage] = this.freePage;
    this.freePage = newestPage;
    heads.fill(0, 2 * leaf, 2 * leaf + 2);
  }

  private allocatePage(leaf: number): number {
    const page = this.freePage || PAGE_LENGTH * this.pageCount++;
    if (page >= this.pages.length) this.pages = doubleCapacity(this.pages);
    if (this.freePage) this.freePage = this.pages[page];
    this.pages[page] = this.heads[2 * leaf + 1];
    this.heads[2 * leaf + 1] = page;
    return page;
  }
}

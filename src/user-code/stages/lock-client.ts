import { once } from "node:events";
import { Worker } from "node:worker_threads";

export type LockRequest = { action: "acquire" | "release"; path: string };

/** Holds file locks on another thread, because a user's JavaScript may block this one for longer than a lock's heartbeat. */
export class LockClient implements AsyncDisposable {
  private holder?: Worker;

  async acquire(path: string): Promise<AsyncDisposable> {
    await this.send({ action: "acquire", path });
    return { [Symbol.asyncDispose]: () => this.send({ action: "release", path }) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { holder } = this;
    this.holder = undefined;
    await holder?.terminate();
  }

  private async send(request: LockRequest): Promise<void> {
    this.holder ??= new Worker(new URL("./lock-holder.js", import.meta.url), { execArgv: [] });
    this.holder.postMessage(request);
    await once(this.holder, "message");
  }
}

import { roleNames } from "../engines/registry.ts";
import { NO_CACHES } from "../exec/cache/settings.ts";
import { SharedCaches } from "../exec/cache/shared.ts";
import type { Site } from "../exec/execute.ts";
import { Dependencies } from "../fetch/dependencies.ts";
import type { Digest } from "../hash/digest.ts";
import type { Store } from "../store/store.ts";
import type { BuildOptions } from "./options.ts";
import { openSite } from "./site.ts";

/** What the scenarios of one call share, so that each action runs once and each toolchain is checked once. */
export class Workshop {
  readonly site: Site;
  readonly cache: SharedCaches;
  #dependencies: Dependencies | undefined;

  constructor(
    private readonly store: Store,
    private readonly options: BuildOptions,
  ) {
    this.site = openSite(store, options);
    this.cache = new SharedCaches(store, options.check ? NO_CACHES : options);
  }

  /** Dependencies remember what they fetched and what they could not, so after a failure the next user gets new ones. */
  async withDependencies<T>(use: (dependencies: Dependencies) => Promise<T>): Promise<T> {
    try {
      return await use((this.#dependencies ??= new Dependencies(this.store, this.options, roleNames())));
    } catch (error) {
      this.#dependencies = undefined;
      throw error;
    }
  }

  async share(actions: readonly Digest[]): Promise<void> {
    await this.cache.share(actions);
  }

  /** Jobs go first: they cost the lab while uploads finish. */
  async close(): Promise<void> {
    await this.site.executor.close().finally(() => this.cache.close());
  }
}

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, before, it } from "node:test";
import { Machine } from "./machine";
import { Workbench } from "./workbench";

/** One window on a trusted project. Its steps run in order, and build on each other. */
export class Sitting {
  readonly machine = new Machine();
  code!: Workbench;
  private readonly sites = [0, 1, 2].map((n) => createServer((_, response) => response.end(`hello from site ${n}\n`)));
  private failed = 0;

  constructor(files: Record<string, string | object>, opened: string, language?: string) {
    before(async () => {
      this.machine.write(files);
      await Promise.all(this.sites.map((site) => once(site.listen(0, "127.0.0.1"), "listening")));
      const address = await this.machine.serve("--disable-workspace-trust");
      this.code = await Workbench.open(address, this.machine.project, opened, language);
    });
    after(async () => {
      for (const site of this.sites) {
        site.close();
      }
      await (this.code as Workbench | undefined)?.close();
      await this.machine.remove();
    });
  }

  /** The address of a web server on loopback, which the settings do not list. */
  site(n: number): string {
    return `localhost:${(this.sites[n]?.address() as AddressInfo).port}`;
  }

  fetch(n: number): string {
    return `curl --noproxy '' http://${this.site(n)}`;
  }

  step(name: string, work: (code: Workbench, machine: Machine) => Promise<void>): void {
    it(name, async (t) => {
      if (this.failed > 1) {
        t.skip("two steps in a row have failed");
        return;
      }
      this.failed++;
      await this.code.step(name, () => work(this.code, this.machine));
      this.failed = 0;
    });
  }
}

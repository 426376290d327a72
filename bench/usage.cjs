// Loaded before tabench, to write down what its process used.
if (process.getBuiltinModule("node:worker_threads").isMainThread) {
  const { readFileSync, writeFileSync } = process.getBuiltinModule("node:fs");

  // The time during which at least one engine was running.
  let [running, since, engineMs] = [0, 0, 0];
  process.getBuiltinModule("node:diagnostics_channel").subscribe("child_process", ({ process: child }) => {
    child.once("spawn", () => {
      if (running++ === 0) since = performance.now();
    });
    child.once("exit", () => {
      if (--running === 0) engineMs += performance.now() - since;
    });
  });

  process.on("exit", () => {
    const { userCPUTime, systemCPUTime } = process.resourceUsage();
    // Not maxRSS, which starts from the size of the parent.
    const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
    // The user and system time of the children that were waited for, in hundredths of a second.
    const [user, system] = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(13, 15);
    const usage = {
      peakMb: peakKb * 0.001024,
      cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
      engineSeconds: engineMs / 1000,
      engineCpuSeconds: (Number(user) + Number(system)) / 100,
    };
    writeFileSync(process.env.USAGE_FILE, JSON.stringify(usage));
  });
}

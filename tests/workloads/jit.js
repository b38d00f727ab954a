// Two functions that measure themselves, and a sort whose comparison is called through V8's builtins.
function light(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum * 31 + i) | 0; // light's line
  return sum;
}

function heavy(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum * 33 + i) | 0; // heavy's line
  return sum;
}

function compare(x, y) {
  return x - y;
}

const numbers = Array.from({ length: 20000 }, Math.random);

function spend(name, seconds, work) {
  const start = process.cpuUsage();
  let used = 0;
  while (used < seconds) {
    work(1000000);
    const usage = process.cpuUsage(start);
    used = (usage.user + usage.system) / 1e6;
  }
  console.log(name, used);
}

spend("light", 0.25, light);
spend("heavy", 0.75, heavy);
spend("sort", 0.4, () => numbers.slice().sort(compare));

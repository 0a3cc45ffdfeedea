// node backfill.mjs [CLUSTER=]METRICS_FILE ... > history.om
// Repeats the output of "workload_exporter metrics", and any ALERTS and records added to it, over the two hours before END, with its
// clock moved there. HISTORY_MINUTES shortens that.
import { readFileSync } from 'node:fs';

const END = Date.parse('2026-12-01T12:00:00Z') / 1000;
const START = END - 60 * Number(process.env.HISTORY_MINUTES ?? 120);
for (const argument of process.argv.slice(2)) {
  const [file, cluster] = argument.split('=').reverse();
  const samples = [...readFileSync(file, 'utf8').matchAll(/^(workload_\w+|\w+:workload_\w+:\w+|ALERTS)(?:\{(.*)\})? (\S+)$/gm)];
  const clock = Number(samples.find(([, name]) => name.includes('last_contact'))[3]);
  for (const [, name, labels, value] of samples) {
    const series = `${name}{${[cluster && `cluster="${cluster}"`, labels].filter(Boolean)}}`;
    const moved = name.endsWith('_timestamp_seconds') ? Number(value) + END - clock : value;
    const lines = [];
    for (let t = START; t <= END; t += 60) lines.push(`${series} ${name.includes('last_contact') ? t : moved} ${t}`);
    console.log(lines.join('\n'));
  }
}
console.log('# EOF');

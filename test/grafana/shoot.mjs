// node shoot.mjs DASHBOARDS_DIR PROMETHEUS_URL OUT_DIR 'NAME=/d/UID?var-x=y&from=..&to=..&width=1440&theme=light' ...
import { build } from 'esbuild';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { launch } from './chromium.mjs';

const [dashboardsDir, prometheus, out, ...shots] = process.argv.slice(2);
const here = import.meta.dirname;
const dashboards = readdirSync(dashboardsDir).filter((f) => f.endsWith('.json')).map((f) => JSON.parse(readFileSync(`${dashboardsDir}/${f}`)));
const { outputFiles } = await build({
  entryPoints: [`${here}/src/main.jsx`], bundle: true, format: 'esm', jsx: 'automatic', write: false, outdir: '/', logLevel: 'error',
  define: { 'process.env.NODE_ENV': '"production"', 'process.env': '{}', global: 'window' }, loader: { '.ttf': 'empty' },
  plugins: [{ name: 'scenes', setup(b) {
    // @grafana/scenes wants router 6 where @grafana/ui has 5, and data source look-ups that we never call.
    b.onResolve({ filter: /^react-router-dom$/ }, ({ importer, kind }) =>
      (importer.includes('@grafana/scenes') ? b.resolve('react-router-dom-v5-compat', { kind, resolveDir: here }) : undefined));
    b.onResolve({ filter: /^@grafana\/plugin-compat/ }, () => ({ path: 'stub', namespace: 'stub' }));
    b.onLoad({ filter: /./, namespace: 'stub' }, () => ({ contents: 'module.exports = {}' }));
  } }],
});

function asset(path) {
  const bundled = outputFiles.find((file) => file.path === path);
  if (bundled) return [path.endsWith('.js') ? 'text/javascript' : 'text/css', bundled.contents];
  if (path === '/') return ['text/html', '<!doctype html><meta charset=utf-8><base href=/><link rel=stylesheet href=main.css><body style="margin:0;overflow:hidden"><div id=root></div><script type=module src=main.js></script>'];
  if (path.includes('/img/icons/')) return ['image/svg+xml', readFileSync(`${here}/node_modules/@grafana/ui/dist/public/img/icons/${path.split('/img/icons/')[1]}`)];
  if (path.includes('/inter/')) return ['font/woff2', readFileSync(`${here}/node_modules/@fontsource/inter/files/inter-latin-${path.includes('Medium') ? 500 : 400}-normal.woff2`)];
  throw new Error('not found');
}
const server = createServer((req, res) => {
  if (req.url.startsWith('/api/v1/')) {
    return req.pipe(request(prometheus + req.url, { method: req.method, headers: req.headers }, (answer) => answer.pipe(res.writeHead(answer.statusCode, answer.headers)))
      .on('error', (error) => res.writeHead(502).end(JSON.stringify({ error: error.message }))));
  }
  try {
    const [type, body] = asset(new URL(req.url, 'http://127.0.0.1').pathname);
    res.writeHead(200, { 'content-type': type }).end(body);
  } catch {
    res.writeHead(404).end();
  }
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

// Tables and graphs measure themselves and draw again. Counting frames, not time, also holds on a busy machine.
async function settle() {
  let stillFrames = 0;
  const observer = new MutationObserver(() => { stillFrames = 0; });
  observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  while (stillFrames++ < 20) await new Promise(requestAnimationFrame);
  observer.disconnect();
}

const browser = await launch();
try {
  mkdirSync(out, { recursive: true });
  const page = await browser.newPage({ locale: 'en-US', timezoneId: 'UTC' });
  page.setDefaultTimeout(300_000);
  page.on('pageerror', (error) => { console.error(error.stack); process.exitCode = 1; });
  const origin = `http://127.0.0.1:${server.address().port}`;
  await page.goto(origin);
  await page.waitForFunction(() => window.draw);
  for (const shot of shots) {
    const [, name, path] = shot.match(/^([^=]+)=(.*)$/);
    const url = new URL(path, origin);
    const dashboard = dashboards.find((d) => d.uid === url.pathname.split('/')[2]);
    if (!dashboard) throw new Error(`${dashboardsDir} has no dashboard for ${url.pathname}`);
    const height = 128 + 38 * Math.max(...dashboard.panels.map(({ gridPos }) => gridPos.y + gridPos.h));
    await page.setViewportSize({ width: Number(url.searchParams.get('width') ?? 1440), height });
    const finish = await page.evaluateHandle(([json, query]) => window.draw(JSON.parse(json), query), [JSON.stringify(dashboard), url.search]);
    await page.waitForSelector('#board');
    await page.evaluate(settle);
    await page.screenshot({ path: `${out}/${name}.png` });
    const summary = await finish.evaluate((report) => report());
    writeFileSync(`${out}/${name}.json`, JSON.stringify(summary, null, 1));
    if (summary.panels.some((panel) => panel.error)) process.exitCode = 1;
  }
} finally {
  await browser.close();
  server.close();
}

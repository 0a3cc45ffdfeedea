// node pages.mjs OUT_DIR NAME=URL ...
// Opens each page at two widths, in light and dark, and prints one line for each flaw that a reader would meet.
import { mkdirSync } from 'node:fs';
import { launch } from './chromium.mjs';

const [out, ...shots] = process.argv.slice(2);

function flaws() {
  const found = [];
  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) found.push('scrolls sideways');
  if (getComputedStyle(document.body).maxWidth === 'none') found.push('has no style');
  if (document.querySelector('script, img, iframe')) found.push('has markup from the cluster');
  const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' && element.parentElement ? behind(element.parentElement) : colour;
  };
  if (luminance(behind(document.body)) < 0.5 !== matchMedia('(prefers-color-scheme: dark)').matches) found.push('ignores the colour scheme');
  for (const element of document.querySelectorAll('body *')) {
    if (![...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) continue;
    const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element));
    if (Math.max(ratio, 1 / ratio) < 4.5) found.push(`has too little contrast in ${element.tagName}.${element.className}`);
  }
  return [...new Set(found)];
}

mkdirSync(out, { recursive: true });
const browser = await launch();
try {
  for (const [device, width, height] of [['phone', 360, 1400], ['desktop', 1100, 760]]) {
    for (const colorScheme of ['light', 'dark']) {
      const page = await browser.newPage({ viewport: { width, height }, colorScheme, javaScriptEnabled: false });
      page.setDefaultTimeout(120_000);
      for (const shot of shots) {
        const [, name, url] = shot.match(/^([^=]+)=(.*)$/);
        const complain = (flaw) => console.log(`${name} on a ${device} in ${colorScheme} ${flaw}`);
        const onRequest = (request) => request.isNavigationRequest() || complain(`fetches ${request.url()}`);
        page.on('request', onRequest);
        await page.goto(url);
        (await page.evaluate(flaws)).forEach(complain);
        await page.screenshot({ path: `${out}/page-${name}-${device}-${colorScheme}.png` });
        const command = page.locator('.command').first();
        if (await command.count()) {
          const spot = await command.evaluate((element) => { element.scrollIntoView({ block: 'center' }); return element.getClientRects()[0].toJSON(); });
          await page.mouse.click(spot.x + spot.width / 2, spot.y + spot.height / 2);
          if (await page.evaluate(() => getSelection().toString()) !== await command.textContent()) complain('does not select a command with one click');
        }
        if (await page.locator('form').count()) {
          await page.fill('[name=namespace]', 'edge');
          await Promise.all([page.waitForURL(/namespace=edge/), page.press('[name=namespace]', 'Enter')]);
          if ((await page.locator('h3').allTextContents()).some((heading) => !heading.startsWith('edge/'))) complain('cannot be narrowed');
        }
        page.off('request', onRequest);
      }
      await page.close();
    }
  }
} finally {
  await browser.close();
}

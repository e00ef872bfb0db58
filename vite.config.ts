import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import react from '@vitejs/plugin-react';
import type { Plugin } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { defineConfig, type ViteUserConfig } from 'vitest/config';
import { CACHE_SUFFIX, scriptOf } from './src/cli/codeCache.ts';

/** Adds the policy once the page is final, since the one-file build needs the hashes of its inline parts. */
function contentSecurityPolicy(fileName: string): Plugin {
  return {
    name: 'content-security-policy',
    enforce: 'post',
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const page = bundle['index.html'];
        if (page?.type !== 'asset') return;
        const html = String(page.source);
        const allowed = (tag: string): string =>
          [
            "'self'",
            ...[...html.matchAll(new RegExp(`<${tag}[^>]*>(.+?)</${tag}>`, 'gs'))].map(
              ([, body]) => `'sha256-${createHash('sha256').update(body).digest('base64')}'`,
            ),
          ].join(' ');
        const policy = [
          "default-src 'none'",
          `script-src ${fileName === 'index.html' ? "'self'" : allowed('script')} 'wasm-unsafe-eval'`,
          `style-src ${allowed('style')}`,
          "worker-src 'self' blob:",
          "font-src 'self' data:",
          "img-src 'self' data:",
          "manifest-src 'self'",
          // A link can name a recording on any host; WebAssembly modules load from data URLs.
          'connect-src http: https: data:',
          "base-uri 'none'",
          "form-action 'none'",
        ].join('; ');
        const source = html.replace(
          /<meta charset[^>]*>/,
          (charset) => `${charset}\n    <meta http-equiv="Content-Security-Policy" content="${policy}" />`,
        );
        delete bundle['index.html'];
        this.emitFile({ type: 'asset', fileName, source });
      },
    },
  };
}

const offline = VitePWA({
  injectRegister: false,
  registerType: 'prompt',
  manifest: {
    name: 'Perflens',
    short_name: 'Perflens',
    theme_color: '#0b62d6',
    background_color: '#f6f7f9',
    icons: [192, 512].map((size) => ({ src: `icon-${size}.png`, sizes: `${size}x${size}`, type: 'image/png' })),
  },
  workbox: {
    globPatterns: ['index.html', 'assets/*', 'demos/*.zip'],
    maximumFileSizeToCacheInBytes: 2 ** 23,
    ignoreURLParametersMatching: [/./],
    // Packed folders may lie below the app, and must get their own pages.
    navigateFallback: null,
    clientsClaim: true,
    inlineWorkboxRuntime: true,
  },
});

/** Compiles every function of the command ahead of time. It is CommonJS, since only a script takes a cache without a flag. */
const codeCache: Plugin = {
  name: 'code-cache',
  writeBundle({ dir }) {
    const path = `${dir}/cli/main.js`;
    setFlagsFromString('--no-lazy');
    const script = scriptOf(path);
    // A cache holds only for the flags that it was written under.
    setFlagsFromString('--lazy');
    writeFileSync(path + CACHE_SUFFIX, script.createCachedData());
    writeFileSync(`${dir}/package.json`, JSON.stringify({ type: 'commonjs' }));
  },
};

/** V8 folds a top-level `const` into hot loops, but must load and check a `var` each time. */
const KEEP_CONSTANTS = { topLevelVar: false };

/** For older ones the build would turn `light-dark()` into a media query, which the theme button cannot set. */
const BROWSERS = ['chrome145', 'firefox144', 'safari26.2'];

const BUILDS: Record<string, ViteUserConfig> = {
  production: {
    plugins: [react(), contentSecurityPolicy('index.html'), offline],
    // As a file of its own, the disassembler need not be decoded from base64 while questions wait.
    resolve: { alias: [{ find: /(?<=capstone\.wasm\?url)&inline$/, replacement: '' }] },
    worker: { format: 'es', rolldownOptions: { output: KEEP_CONSTANTS } },
    build: { target: BROWSERS, chunkSizeWarningLimit: 5000, modulePreload: { polyfill: false } },
  },
  single: {
    plugins: [react(), viteSingleFile(), contentSecurityPolicy('perflens.html')],
    publicDir: false,
    resolve: { alias: [{ find: /\/worker\/start$/, replacement: '/worker/start.single' }] },
    // From a disk, only a classic worker starts.
    worker: { format: 'iife', rolldownOptions: { output: KEEP_CONSTANTS } },
    build: { target: BROWSERS, emptyOutDir: false, modulePreload: false },
  },
  cli: {
    plugins: [codeCache],
    publicDir: false,
    ssr: { noExternal: true },
    build: {
      ssr: true,
      target: 'node26',
      emptyOutDir: false,
      reportCompressedSize: false,
      rolldownOptions: {
        input: { cli: 'src/cli/launch.ts', 'cli/main': 'src/cli/main.ts' },
        preserveEntrySignatures: 'allow-extension',
        output: {
          ...KEEP_CONSTANTS,
          format: 'cjs',
          strict: true,
          // Text of one byte a letter is read sooner.
          charset: 'ascii',
          comments: { jsdoc: false },
          entryFileNames: '[name].js',
          chunkFileNames: 'cli/[name].js',
        },
      },
    },
  },
};

export default defineConfig(({ mode }) => ({
  base: './',
  assetsInclude: ['**/*.wasm'],
  test: { include: ['src/**/*.test.ts'], testTimeout: 120_000, server: { deps: { inline: [/\.wasm/] } } },
  ...(BUILDS[mode] ?? { plugins: [react()], worker: { format: 'es' } }),
}));

// Hooks that let Node import a game as its bundler would: without suffixes, in TypeScript, and with JSON.
import { readFileSync } from "node:fs";
import * as nodeModule from "node:module";
import { fileURLToPath } from "node:url";

export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (error) {
    const suffixed = [".js", ".ts", ".mjs", "/index.js", "/index.ts"].map((suffix) => specifier + suffix);
    for (const other of specifier.startsWith(".") ? [specifier.replace(/js$/, "ts"), ...suffixed] : []) {
      try {
        return await next(other, context);
      } catch {}
    }
    throw error;
  }
}

export async function load(url, context, next) {
  const isOwn = url.startsWith("file:") && !url.includes("/node_modules/");
  if (!isOwn || !/\.(m?ts|json)$/.test(url) || context.importAttributes?.type) return next(url, context);
  const text = readFileSync(fileURLToPath(url), "utf8");
  const source = url.endsWith(".json") ? `export default ${text};` : withoutTypes(text, url);
  return { format: "module", source, shortCircuit: true };
}

// Compile TypeScript with the project's own compiler, which also drops imports of types, or else with Node's.
function withoutTypes(text, url) {
  let typescript;
  try {
    typescript = nodeModule.createRequire(url)("typescript");
  } catch {}
  if (typescript?.transpileModule) {
    const compilerOptions = { module: "esnext", target: "es2022", inlineSourceMap: true };
    return typescript.transpileModule(text, { compilerOptions, fileName: fileURLToPath(url) }).outputText;
  }
  if (nodeModule.stripTypeScriptTypes) return nodeModule.stripTypeScriptTypes(text);
  throw new Error("TypeScript needs Node 22.13 or later, or the package typescript (version 5 or 6) in the project");
}

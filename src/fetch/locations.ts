import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../base/errors.ts";
import { packagePath } from "../base/package.ts";

export const SHIPPED_LOCK = packagePath("pins.lock.json");

/** The lock file in use: the option, else `TABENCH_LOCK`, else the one that ships with tabench. */
export function lockPath(option?: string): string {
  return resolve(option || process.env.TABENCH_LOCK || SHIPPED_LOCK);
}

export interface Wheel {
  name: string;
  version: string;
  file: string;
}

/** The wheel that a package URL names. No part can pass for an option or a path. */
export function wheelOf(source: string): Wheel | undefined {
  const match = /^pkg:pypi\/(\w[\w.-]*)@(\w[\w.+!]*)\?file_name=(\w[\w.+!-]*-\w[\w.]*\.whl)$/.exec(source);
  return match ? { name: match[1], version: match[2], file: match[3] } : undefined;
}

export function isWebUrl(location: string): boolean {
  return /^https?:\/\//i.test(location) && URL.canParse(location);
}

/** Text that is safe to show: its URLs lose their user, password and query, where credentials travel. */
export function withoutCredentials(text: string): string {
  return text.replace(/\b([a-z][a-z0-9+]*:\/\/)(?:\S*@)?([^\s?#]*)\S*/gi, "$1$2");
}

/** The entries of a variable that lists them with commas. */
export function listIn(variable = ""): string[] {
  return variable.split(",").flatMap((entry) => entry.trim() || []);
}

/** The folders and URLs in `TABENCH_MIRROR`. */
export function mirrors(): string[] {
  return listIn(process.env.TABENCH_MIRROR).map((entry, index) => {
    if (entry.startsWith("file:///")) return fileURLToPath(entry);
    if (!entry.includes("://") || isWebUrl(entry)) return entry;
    throw new InputError(
      `entry ${index + 1} of TABENCH_MIRROR is neither a folder nor an http(s) URL. Separate entries with commas.`,
    );
  });
}

/** The proxy variables that are set. As for curl, a proxy with no scheme is an http one. */
export function proxyVariables(): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const name of ["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"]) {
    const value = process.env[name]?.trim();
    if (value !== undefined) variables[name] = !value || value.includes("://") ? value : `http://${value}`;
  }
  return variables;
}

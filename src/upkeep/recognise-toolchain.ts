import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError, tolerantly } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import type { Role } from "../engines/engine.ts";
import { roleNames, ROLES } from "../engines/registry.ts";

/** What a folder holds, by its layout. One that could not work once copied is refused, with the remedy. */
export function roleOf(folder: string, progress: Progress): string {
  if (existsSync(join(folder, "conda-meta"))) {
    const inner = namesIn(join(folder, "lib")).map((name) => join(folder, "lib", name));
    const usable = inner.find((candidate) => rolesIn(candidate).length === 1);
    throw new InputError(
      `${folder} is a conda environment, which works only where it was installed. ` +
        (usable
          ? `For its ${rolesIn(usable)[0].title}, add ${usable}.`
          : "Add a self-contained install instead, such as an unzipped wheel or release."),
    );
  }
  const roles = rolesIn(folder);
  if (roles.length !== 1) throw roles.length === 0 ? unrecognised(folder) : ambiguous(folder, roles);
  const [role] = roles;
  const beside = role.libraries?.map((name) => join(dirname(folder), name)).find(existsSync);
  if (beside && role.markers.some((marker) => marker.startsWith(`${basename(folder)}/`))) {
    throw new InputError(
      `${folder} needs the libraries in ${beside}. Add a folder that holds just those two, as an unzipped wheel does.`,
    );
  }
  const program =
    role.executable && markersIn(folder, role).find((path) => (statSync(path).mode & 0o100) === 0);
  if (program) {
    throw new InputError(
      `${program} is not executable. Unpack the folder again with a tool that keeps modes, such as tar or unzip.`,
    );
  }
  if (existsSync(join(folder, "..", "..", "conda-meta"))) {
    const message = `${folder} is part of a conda environment. The copy will take libraries such as libz from the host instead.`;
    progress({ type: "warning", message });
  }
  return role.name;
}

/** Whether a file has the name of a marker, wherever it lies. */
export function isNamedAs(marker: string, path: string): boolean {
  const pattern = basename(marker).replaceAll(".", "\\.").replace("-VERSION", "(-\\d.*)?");
  return new RegExp(`^${pattern}$`).test(basename(path));
}

function markersIn(folder: string, { markers }: Role): string[] {
  return markers.flatMap((marker) => {
    const home = join(folder, dirname(marker));
    return namesIn(home)
      .map((name) => join(home, name))
      .filter((path) => isNamedAs(marker, path) && isFile(path));
  });
}

function rolesIn(folder: string): Role[] {
  return ROLES.filter((role) => markersIn(folder, role).length > 0);
}

function unrecognised(folder: string): InputError {
  const near = ["..", join("Contents", "Home"), ...namesIn(folder)].map((name) => join(folder, name));
  const meant = near.find((candidate) => rolesIn(candidate).length === 1);
  const kinds = ROLES.map(({ title, markers }) => `${title} (${markers.join(" or ")})`);
  return new InputError(
    `${folder} is no ${kinds.slice(0, -1).join(", ")} or ${kinds.at(-1)}. ` +
      (meant ? `Did you mean ${meant}?` : "Name the folder that holds one of those."),
  );
}

function ambiguous(folder: string, roles: Role[]): InputError {
  return new InputError(
    `${folder} holds more than one tool (${roleNames({ roles }).join(", ")}). Add each from its own folder.`,
  );
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** A folder's names, or none if the path is a file or cannot be read. */
function namesIn(folder: string): string[] {
  return tolerantly(() => readdirSync(folder)) ?? [];
}

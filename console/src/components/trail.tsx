import { formatName } from "../api/names";
import { href } from "../router";

/** Links to the namespaces that hold what has this name. */
export function Trail({ parts, branch }: { parts: string[]; branch: string | undefined }) {
  const link = (depth: number) =>
    href("overview", { namespace: formatName(parts.slice(0, depth)), ref: branch });
  return (
    <nav aria-label="Namespaces">
      {["All namespaces", ...parts.slice(0, -1)].map((label, depth) => (
        <>
          {depth > 0 && " › "}
          <a href={link(depth)}>{label}</a>
        </>
      ))}
    </nav>
  );
}

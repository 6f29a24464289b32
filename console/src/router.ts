/** An address is #/PAGE?PARAMETERS, so that any view can be linked to, and any name fits. */
import { useEffect, useState } from "preact/hooks";

export type PageName = "overview" | "table" | "branches" | "sql" | "operations";
export type Params = Record<string, string | undefined>;

export interface PageProps {
  params: Params;
}

export function href(page: PageName, params: Params = {}): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]);
  const query = new URLSearchParams(given).toString();
  return `#/${page}${query && "?"}${query}`;
}

export function navigate(page: PageName, params: Params = {}): void {
  location.hash = href(page, params);
}

export function useRoute(): { page: string; params: Params } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, page, query] = /^#\/([^?]*)\??(.*)$/.exec(hash) ?? [];
  return { page: page || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

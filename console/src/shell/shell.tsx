/** The navigation, and the page that the address names. */
import { FunctionComponent } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { User } from "../api/session";
import { Empty, Failure, Page } from "../components";
import { BranchesPage } from "../pages/branches";
import { OperationsPage } from "../pages/operations";
import { OverviewPage } from "../pages/overview";
import { SqlPage } from "../pages/sql";
import { TablePage } from "../pages/table";
import { href, PageName, PageProps, useRoute } from "../router";
import { chooseTheme, useTheme } from "./theme";

const ICONS = {
  overview: "M4 4h6v9H4zM14 4h6v5h-6zM4 17h6v3H4zM14 13h6v7h-6z",
  table: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 10v9",
  branches: "M7 3v13a2.5 2.5 0 1 0 .01 0M17 9a2.5 2.5 0 1 0-.01 0c0 4-10 2-10 6",
  sql: "M5 7l5 5-5 5M13 18h6",
  operations: "M3 12h4l3-7 4 14 3-7h4",
  theme: "M20 14a8.2 8.2 0 1 1-10-10 7 7 0 0 0 10 10z",
  logOut: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
};

const PAGES: { name: PageName; label: string; View: FunctionComponent<PageProps> }[] = [
  { name: "overview", label: "Overview", View: OverviewPage },
  { name: "table", label: "Tables", View: TablePage },
  { name: "branches", label: "Branches", View: BranchesPage },
  { name: "sql", label: "SQL", View: SqlPage },
  { name: "operations", label: "Operations", View: OperationsPage },
];

function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="There is no such page">
        <a href={href("overview")}>Go to the overview</a>
      </Empty>
    </Page>
  );
}

/** A fault in one page leaves the navigation working. */
function Guarded({ View, params }: PageProps & { View: FunctionComponent<PageProps> }) {
  const [error, retry] = useErrorBoundary(reportError) as [Error | undefined, () => void];
  return error ? <Failure error={error} retry={retry} /> : <View params={params} />;
}

export function Shell({ user, onLogOut }: { user: User; onLogOut: () => void }) {
  const { page, params } = useRoute();
  const otherTheme = useTheme() === "dark" ? "light" : "dark";
  const main = useRef<HTMLElement>(null);
  const View = PAGES.find(({ name }) => name === page)?.View ?? NotFound;

  // As after loading a document, Tab goes on from the top of the new page.
  useEffect(() => {
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
    scrollTo(0, 0);
  }, [page]);

  return (
    <div class="shell">
      <aside class="sidebar">
        <div class="brand">
          <img src="icon.svg" alt="" width={28} height={28} />
          Bergy
        </div>
        <nav aria-label="Pages">
          {PAGES.map(({ name, label }) => (
            <a href={href(name)} aria-current={name === page ? "page" : undefined}>
              <Icon name={name} />
              {label}
            </a>
          ))}
        </nav>
        <button onClick={() => chooseTheme(otherTheme)}>
          <Icon name="theme" />
          Use {otherTheme} theme
        </button>
        {user.sub !== null && (
          <button onClick={onLogOut}>
            <Icon name="logOut" />
            Log out
          </button>
        )}
        <div class="who">
          {user.sub === null ? "This lake has no logins" : `Logged in as ${user.sub}`}
        </div>
      </aside>
      <main ref={main} tabIndex={-1}>
        <Guarded key={page} View={View} params={params} />
      </main>
    </div>
  );
}

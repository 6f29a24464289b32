/** The frames that pages are made of. */
import { ComponentChildren } from "preact";
import { useEffect, useId } from "preact/hooks";

interface FrameProps {
  subtitle?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, subtitle, actions, children }: FrameProps & { title: string }) {
  useEffect(() => {
    document.title = `${title} · Bergy`;
  }, [title]);
  return (
    <div class="page">
      <header class="frame-head">
        <div>
          <h1>{title}</h1>
          {subtitle && <div class="muted">{subtitle}</div>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

/** A region that is named by its title. A grid inside reaches its edges. */
export function Card({ title, subtitle, actions, children }: FrameProps & { title?: string }) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={title && id}>
      {(title || actions) && (
        <header class="frame-head">
          <div>
            <h2 id={id}>{title}</h2>
            {subtitle && <div class="muted small">{subtitle}</div>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </header>
      )}
      {children}
    </section>
  );
}

interface StatProps {
  label: string;
  value: ComponentChildren;
  hint?: ComponentChildren;
}

/** One headline figure. Several go in a `<div class="stats">`. */
export function Stat({ label, value, hint }: StatProps) {
  return (
    <div class="card stat" role="group" aria-label={label}>
      <div class="muted">{label}</div>
      <div class="stat-value">{value}</div>
      {hint && <div class="muted small">{hint}</div>}
    </div>
  );
}

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone ?? "neutral"}`}>{children}</span>;
}

/** Light or dark: the user's choice, or else the system's. */
import { useEffect, useState } from "preact/hooks";

type Theme = "light" | "dark";

const THEME_KEY = "bergy.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

function currentTheme(): Theme {
  const chosen = localStorage.getItem(THEME_KEY);
  return (chosen ? chosen === "dark" : systemIsDark.matches) ? "dark" : "light";
}

function apply(): void {
  document.documentElement.dataset.theme = currentTheme();
  changes.dispatchEvent(new Event("change"));
}

export function startTheme(): void {
  apply();
  systemIsDark.addEventListener("change", apply);
}

export function chooseTheme(theme: Theme): void {
  localStorage.setItem(THEME_KEY, theme);
  apply();
}

export function useTheme(): Theme {
  const [theme, setTheme] = useState(currentTheme);
  useEffect(() => {
    const follow = () => setTheme(currentTheme());
    follow();
    changes.addEventListener("change", follow);
    return () => changes.removeEventListener("change", follow);
  }, []);
  return theme;
}

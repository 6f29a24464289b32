import { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface TabsProps<Id> {
  label: string;
  tabs: readonly { id: Id; label: string }[];
  selected: Id;
  onSelect: (id: Id) => void;
  /** The selected tab's content. */
  children: ComponentChildren;
}

export function Tabs<Id extends string>(props: TabsProps<Id>) {
  const { label, tabs, selected, onSelect, children } = props;
  const prefix = useId();

  function move(event: KeyboardEvent, from: number) {
    const targets = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: -1 };
    const tab = tabs.at(targets[event.key as keyof typeof targets] % tabs.length);
    if (!(event.key in targets) || event.altKey || !tab) return;
    event.preventDefault();
    onSelect(tab.id);
    document.getElementById(prefix + tab.id)?.focus();
  }

  return (
    <div class="stack">
      <div class="tabs" role="tablist" aria-label={label}>
        {tabs.map((tab, index) => (
          <button
            key={tab.id}
            id={prefix + tab.id}
            role="tab"
            aria-selected={tab.id === selected}
            tabIndex={tab.id === selected ? 0 : -1}
            onClick={() => onSelect(tab.id)}
            onKeyDown={(event) => move(event, index)}
          >
            {tab.label}
          </button>
        ))}
      </div>
      <div class="stack" role="tabpanel" aria-labelledby={prefix + selected}>
        {children}
      </div>
    </div>
  );
}

import { useQuery } from "../api/hooks";
import { text } from "../api/values";

interface ChoiceProps {
  label: string;
  options: string[];
  value: string;
  onChange: (value: string) => void;
}

/** The value is offered even if it is not among the options, as when it comes from a link. */
export function Choice({ label, options, value, onChange }: ChoiceProps) {
  return (
    <label>
      <span class="muted">{label}</span>
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {(options.includes(value) ? options : [value, ...options]).map((option) => (
          <option value={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

interface RefPickerProps {
  value: string | undefined;
  onChange: (ref: string) => void;
  version?: number;
}

/** Chooses the branch or tag of the catalog that a page shows. */
export function RefPicker({ value, onChange, version }: RefPickerProps) {
  const names = useQuery("LIST REFERENCES", { version }).rows.map((row) => text(row.name));
  return <Choice label="Branch" options={names} value={value ?? "main"} onChange={onChange} />;
}

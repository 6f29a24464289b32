import { autocompletion, CompletionContext } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment, Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useRef } from "preact/hooks";
import { Row } from "../../api/values";
import { mentionedColumns, namespaces } from "./completion";

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.keyword, tags.null, tags.bool], color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.typeName], color: "var(--warn)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller, .cm-tooltip.cm-tooltip-autocomplete > ul": { font: "13px/1.6 var(--mono)" },
  "& .cm-content": { caretColor: "var(--text)" },
  "& .cm-gutters": { border: "none", background: "var(--subtle)", color: "var(--muted)" },
  "& .cm-tooltip": { border: "1px solid var(--border)", background: "var(--surface)" },
});

const language = new Compartment();

function completing(columns: Row[], defaultSchema: string): Extension {
  const dialect = sql({
    dialect: PostgreSQL,
    schema: namespaces(columns),
    defaultSchema,
    upperCaseKeywords: true,
  });
  function autocomplete(context: CompletionContext) {
    const word = context.matchBefore(/[\w."']+/);
    if (!word || !/^\w+$/.test(word.text)) return null;
    return {
      from: word.from,
      options: mentionedColumns(columns, context.state.doc.toString()),
      validFor: /^\w*$/,
    };
  }
  return [dialect, dialect.language.data.of({ autocomplete })];
}

interface EditorProps {
  initial: string;
  /** Rows of NAMES_SQL. */
  columns: Row[];
  schema: string;
  /** Gets the whole text, and the statement to run: the selection, if there is one. */
  onEdit: (text: string, statement: string) => void;
  onRun: () => void;
}

/** Tab is not taken for indenting, so that the keyboard can leave. */
export function Editor(props: EditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;

  useEffect(() => {
    const run = () => (latest.current.onRun(), true);
    const report = EditorView.updateListener.of(({ state }) => {
      const { from, to } = state.selection.main;
      const whole = state.doc.toString();
      latest.current.onEdit(whole, from < to ? state.sliceDoc(from, to) : whole);
    });
    // Only in a shadow root does CodeMirror add its styles in a way that our content policy allows.
    const root = host.current!.attachShadow({ mode: "open" });
    view.current = new EditorView({
      doc: props.initial,
      root,
      parent: root,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap]),
        [history(), lineNumbers(), bracketMatching(), autocompletion({ icons: false })],
        [syntaxHighlighting(HIGHLIGHTS), THEME, placeholder("SELECT * FROM system.tables")],
        EditorView.contentAttributes.of({ "aria-label": "Statement" }),
        language.of([]),
        report,
      ],
    });
    view.current.focus();
    return () => view.current?.destroy();
  }, []);

  useEffect(() => {
    view.current?.dispatch({
      effects: language.reconfigure(completing(props.columns, props.schema)),
    });
  }, [props.columns, props.schema]);

  return <div class="editor" ref={host} />;
}

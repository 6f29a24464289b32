import { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface ConfirmProps {
  title: string;
  /** The label of the button that goes ahead. */
  action: string;
  onConfirm: () => void;
  onCancel: () => void;
  children: ComponentChildren;
}

/** A modal question, open while it is rendered. The focus starts on Cancel. */
export function Confirm({ title, action, onConfirm, onCancel, children }: ConfirmProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby={id} onCancel={onCancel}>
      <h2 id={id}>{title}</h2>
      {children}
      <div class="row end">
        <button autofocus onClick={onCancel}>
          Cancel
        </button>
        <button class="primary" onClick={onConfirm}>
          {action}
        </button>
      </div>
    </dialog>
  );
}

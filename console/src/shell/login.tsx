import { useState } from "preact/hooks";
import { logIn, logInWithToken, User } from "../api/session";
import { Failure } from "../components";

interface LoginProps {
  hasExpired: boolean;
  onLogin: (user: User) => void;
}

function focus(input: HTMLInputElement | null): void {
  input?.focus();
}

export function Login({ hasExpired, onLogin }: LoginProps) {
  const [usesToken, setUsesToken] = useState(false);
  const [error, setError] = useState<Error>();

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const field = (name: string) => form.get(name) as string;
    setError(undefined);
    const attempt = usesToken
      ? logInWithToken(field("token").trim())
      : logIn(field("user"), field("password"));
    attempt.then(onLogin, setError);
  }

  return (
    <main class="login">
      <form class="card" onSubmit={submit}>
        <img src="icon.svg" alt="" width={44} height={44} />
        <h1>Log in to Bergy</h1>
        {hasExpired && <div class="notice warn">Your login has ended. Log in again to go on.</div>}
        {usesToken ? (
          <label key="token">
            Access token
            <input name="token" type="password" autocomplete="off" required ref={focus} />
          </label>
        ) : (
          <>
            <label>
              User
              <input name="user" autocomplete="username" required ref={focus} />
            </label>
            <label>
              Password
              <input name="password" type="password" autocomplete="current-password" required />
            </label>
          </>
        )}
        {error && <Failure error={error} />}
        <button class="primary">Log in</button>
        <button type="button" class="quiet" onClick={() => setUsesToken(!usesToken)}>
          {usesToken ? "Use a password" : "Use an access token"}
        </button>
      </form>
    </main>
  );
}

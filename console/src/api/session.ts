/** Requests to the server, and the token that goes with them. It lasts as long as the tab. */

const TOKEN_KEY = "bergy.token";

/** Sends "expired" when the server no longer takes the token. */
export const sessionEvents = new EventTarget();

export interface User {
  /** Null on a lake without logins. */
  sub: string | null;
  roles: string[];
}

export class RequestError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function refusal(response: Response): Promise<RequestError> {
  const body = (await response.json().catch(() => ({}))) as {
    error?: { message?: string };
    error_description?: string;
  };
  const message = body.error_description ?? body.error?.message;
  return new RequestError(message ?? `the server answered ${response.status}`, response.status);
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const headers = new Headers(init.headers);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  // Without "omit", a 401 would open the browser's own password dialog.
  const response = await fetch(path, { ...init, headers, credentials: "omit" }).catch(() => {
    throw new RequestError("the server cannot be reached", 0);
  });
  if (response.ok) return response;
  if (response.status === 401 && token === sessionStorage.getItem(TOKEN_KEY)) {
    sessionStorage.removeItem(TOKEN_KEY);
    sessionEvents.dispatchEvent(new Event("expired"));
  }
  throw await refusal(response);
}

function post(path: string, form: Record<string, string>): Promise<Response> {
  return request(path, { method: "POST", body: new URLSearchParams(form) });
}

export async function currentUser(): Promise<User> {
  return (await (await request("/v1/oauth/userinfo")).json()) as User;
}

export function logInWithToken(token: string): Promise<User> {
  if (!/^[!-~]+$/.test(token)) return Promise.reject(new Error("that is not a token"));
  sessionStorage.setItem(TOKEN_KEY, token);
  return currentUser();
}

export async function logIn(name: string, password: string): Promise<User> {
  const form = { grant_type: "client_credentials", client_id: name, client_secret: password };
  const answer = (await (await post("/v1/oauth/tokens", form)).json()) as { access_token: string };
  return logInWithToken(answer.access_token);
}

/** Forgets the token even if the server cannot be told. */
export async function logOut(): Promise<void> {
  const token = sessionStorage.getItem(TOKEN_KEY) ?? "";
  await post("/v1/oauth/revoke", { token }).catch(() => undefined);
  sessionStorage.clear();
}

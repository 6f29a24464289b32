import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/pages.css";
import "./styles/shell.css";
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { currentUser, logOut, RequestError, sessionEvents, User } from "./api/session";
import { Failure, Loading } from "./components";
import { Login } from "./shell/login";
import { Shell } from "./shell/shell";
import { startTheme } from "./shell/theme";

function Console() {
  const [state, setState] = useState<User | Error | "starting" | "anonymous" | "expired">(
    "starting",
  );

  function start() {
    currentUser().then(setState, (error: Error) =>
      setState(error instanceof RequestError && error.status === 401 ? "anonymous" : error),
    );
  }
  useEffect(() => {
    sessionEvents.addEventListener("expired", () =>
      setState((before) => (typeof before === "string" ? before : "expired")),
    );
    start();
  }, []);

  if (state === "starting") return <Loading />;
  if (typeof state === "string")
    return <Login hasExpired={state === "expired"} onLogin={setState} />;
  if (state instanceof Error) {
    return (
      <main class="login">
        <Failure error={state} retry={start} />
      </main>
    );
  }
  return <Shell user={state} onLogOut={() => void logOut().then(() => location.reload())} />;
}

startTheme();
render(<Console />, document.body.appendChild(document.createElement("div")));

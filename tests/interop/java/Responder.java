import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;

/** The peer's side of harness/peer.py: one line of JSON in, one out, until the input ends. */
final class Responder {
  interface Handler {
    Object answer(JsonNode request) throws Exception;
  }

  private Responder() {}

  static void serve(Map<String, Handler> handlers) throws IOException {
    // Whatever a library prints goes to the log, and not among the replies.
    PrintStream replies = System.out;
    System.setOut(System.err);

    ObjectMapper json = new ObjectMapper();
    BufferedReader requests =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      replies.write(json.writeValueAsBytes(reply(handlers, json.readTree(line))));
      replies.write('\n');
      replies.flush();
    }
    System.exit(0);
  }

  private static Map<String, Object> reply(Map<String, Handler> handlers, JsonNode request) {
    try {
      Handler handler = handlers.get(request.get("request").asText());
      return Collections.singletonMap("result", handler.answer(request));
    } catch (Exception failure) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      return Map.of("error", trace.toString());
    }
  }
}

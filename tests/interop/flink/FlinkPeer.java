import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** Runs Flink SQL. Each job has a cluster in this process, which ends with the job. */
public final class FlinkPeer {
  private static final String LOOPBACK = "127.0.0.1";

  private FlinkPeer() {}

  public static void main(String[] arguments) throws IOException {
    Responder.serve(Map.of("sql", FlinkPeer::sql));
  }

  /** Runs the statements in a new session, each to its end, and gives the last one's rows. */
  private static List<Object> sql(JsonNode request) throws Exception {
    Configuration settings = defaults();
    for (Map.Entry<String, JsonNode> setting : request.get("settings").properties()) {
      settings.setString(setting.getKey(), setting.getValue().asText());
    }
    TableEnvironment session = TableEnvironment.create(settings);
    List<Object> rows = List.of();
    for (JsonNode statement : request.get("statements")) {
      rows = collect(session.executeSql(statement.asText()));
    }
    return rows;
  }

  private static Configuration defaults() {
    Configuration settings = new Configuration();
    for (String key :
        List.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "rest.address",
            "rest.bind-address",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      settings.setString(key, LOOPBACK);
    }
    settings.setString("rest.bind-port", "0");
    settings.setString("parallelism.default", "1");
    settings.setString("restart-strategy.type", "none");
    settings.setString("table.local-time-zone", "UTC");
    settings.setString("table.exec.iceberg.infer-source-parallelism", "false");
    // Hadoop's and Avro's caches keep a finished job's class loader, and the next job uses them.
    settings.setString("classloader.check-leaked-classloader", "false");
    return settings;
  }

  private static List<Object> collect(TableResult result) throws Exception {
    result.await();
    List<String> names = result.getResolvedSchema().getColumnNames();
    List<Object> rows = new ArrayList<>();
    // Not closed: that cancels the job, which fails once its cluster has gone.
    result.collect().forEachRemaining(row -> rows.add(spell(names, row)));
    return rows;
  }

  /** Numbers and booleans stay so. All else is Flink's text for it. */
  private static Map<String, Object> spell(List<String> names, Row row) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      Object value = row.getField(i);
      boolean plain = value == null || value instanceof Number || value instanceof Boolean;
      fields.put(names.get(i), plain ? value : value.toString());
    }
    return fields;
  }
}

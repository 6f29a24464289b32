import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One connection of Trino's JDBC driver. */
public final class JdbcPeer {
  private Connection connection;

  public static void main(String[] arguments) throws Exception {
    JdbcPeer peer = new JdbcPeer();
    Responder.serve(
        Map.of(
            "connect", peer::connect,
            "execute", peer::execute,
            "describe", peer::describe,
            "browse", peer::browse,
            "commit", peer::commit));
  }

  private Object connect(JsonNode request) throws SQLException {
    if (connection != null) {
      connection.close();
    }
    connection = DriverManager.getConnection(request.get("url").asText());
    connection.setAutoCommit(request.get("autocommit").asBoolean());
    return connection.getMetaData().getDatabaseProductVersion();
  }

  /** The rows of a query, or the count of an update. */
  private Object execute(JsonNode request) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(request.get("sql").asText())) {
      int index = 0;
      for (JsonNode value : request.get("values")) {
        statement.setObject(++index, value.isNumber() ? value.decimalValue() : value.textValue());
      }
      return statement.execute() ? rows(statement.getResultSet()) : statement.getLargeUpdateCount();
    }
  }

  private Object describe(JsonNode request) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(request.get("sql").asText())) {
      ResultSetMetaData columns = statement.getMetaData();
      List<Object> types = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        types.add(columns.getColumnType(i));
      }
      return List.of(statement.getParameterMetaData().getParameterCount(), types);
    }
  }

  /** Calls a method of DatabaseMetaData. Arguments that the request leaves out are null. */
  private Object browse(JsonNode request) throws ReflectiveOperationException, SQLException {
    var method =
        Arrays.stream(DatabaseMetaData.class.getMethods())
            .filter(each -> each.getName().equals(request.get("method").asText()))
            .findFirst()
            .orElseThrow();
    Object[] values = new Object[method.getParameterCount()];
    Arrays.setAll(values, i -> request.get("values").path(i).textValue());
    return rows((ResultSet) method.invoke(connection.getMetaData(), values));
  }

  private Object commit(JsonNode request) throws SQLException {
    connection.commit();
    return true;
  }

  private static List<Object> rows(ResultSet result) throws SQLException {
    try (result) {
      ResultSetMetaData columns = result.getMetaData();
      List<Object> rows = new ArrayList<>();
      while (result.next()) {
        Map<String, Object> row = new LinkedHashMap<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
          row.put(columns.getColumnLabel(i).toLowerCase(), plain(result.getObject(i)));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  private static Object plain(Object value) throws SQLException {
    if (value instanceof java.sql.Array array) {
      return array.getArray();
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    boolean isJson = value instanceof Number || value instanceof Boolean || value instanceof Map;
    return value == null || isJson || value instanceof byte[] ? value : value.toString();
  }
}

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.SnapshotUtil;

/** Reads tables with Iceberg's own library, and spells the values as Bergy's JSON does. */
public final class IcebergPeer {
  private static final FileIO IO = new HadoopFileIO(new Configuration());
  private static final String MICROS = "HH:mm:ss.SSSSSS";
  private static final String NANOS = "HH:mm:ss.SSSSSSSSS";

  private IcebergPeer() {}

  public static void main(String[] arguments) throws IOException {
    Responder.serve(Map.of("read", IcebergPeer::read));
  }

  private static List<Object> read(JsonNode request) throws IOException {
    String file = request.get("metadata").asText();
    Table table = new BaseTable(new StaticTableOperations(file, IO), file);
    IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table);
    Schema schema = table.schema();
    if (request.hasNonNull("snapshot")) {
      long snapshot = request.get("snapshot").asLong();
      scan.useSnapshot(snapshot);
      schema = SnapshotUtil.schemaFor(table, snapshot);
    }
    if (request.hasNonNull("where")) {
      scan.where(ExpressionParser.fromJson(request.get("where").toString(), schema));
    }
    if (request.get("lineage").asBoolean()) {
      schema = MetadataColumns.schemaWithRowLineage(schema);
    }

    List<Object> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = scan.project(schema).build()) {
      for (Record record : records) {
        rows.add(spell(schema.asStruct(), record));
      }
    }
    return rows;
  }

  private static Object spell(Type type, Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE -> value;
      case STRING, UUID, DATE -> value.toString();
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case TIME -> ((LocalTime) value).format(DateTimeFormatter.ofPattern(MICROS));
      case TIMESTAMP -> spellTimestamp(value, MICROS);
      case TIMESTAMP_NANO -> spellTimestamp(value, NANOS);
      case FIXED -> HexFormat.of().formatHex((byte[]) value);
      case BINARY -> HexFormat.of().formatHex(ByteBuffers.toByteArray((ByteBuffer) value));
      case STRUCT -> spellStruct(type.asStructType(), (Record) value);
      case LIST -> spellList(type.asListType(), (List<?>) value);
      case MAP -> spellMap(type.asMapType(), (Map<?, ?>) value);
      default -> throw new UnsupportedOperationException("no JSON spelling for " + type);
    };
  }

  private static String spellTimestamp(Object value, String clock) {
    DateTimeFormatter format = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'" + clock);
    if (value instanceof OffsetDateTime zoned) {
      return zoned.withOffsetSameInstant(ZoneOffset.UTC).format(format) + "+00:00";
    }
    return ((LocalDateTime) value).format(format);
  }

  private static Object spellStruct(Types.StructType type, Record record) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Types.NestedField field : type.fields()) {
      fields.put(field.name(), spell(field.type(), record.getField(field.name())));
    }
    return fields;
  }

  private static Object spellList(Types.ListType type, List<?> items) {
    return items.stream().map(item -> spell(type.elementType(), item)).toList();
  }

  private static Object spellMap(Types.MapType type, Map<?, ?> map) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    map.forEach(
        (key, item) -> entries.put(spell(type.keyType(), key), spell(type.valueType(), item)));
    return entries;
  }
}

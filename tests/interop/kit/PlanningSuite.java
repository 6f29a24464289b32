import static org.apache.iceberg.expressions.Expressions.and;
import static org.apache.iceberg.expressions.Expressions.bucket;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.in;
import static org.apache.iceberg.expressions.Expressions.isNull;
import static org.apache.iceberg.expressions.Expressions.lessThan;
import static org.apache.iceberg.expressions.Expressions.not;
import static org.apache.iceberg.expressions.Expressions.or;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's plans beside Java's own, on the tables that kit_test.py has Bergy write. */
class PlanningSuite {
  private static final List<Expression> FILTERS =
      List.of(
          Expressions.alwaysTrue(),
          Expressions.alwaysFalse(),
          equal("id", 12),
          not(lessThan("id", 20)),
          in("id", 1, 25),
          or(isNull("kind"), equal("kind", "k1")),
          and(equal("day", "2024-01-02"), greaterThan("point.x", 10)),
          equal("day", 19724),
          lessThan("moment", 1704153600000000L),
          lessThan("moment", "2024-01-02T00:00:00+00:00"),
          greaterThan("price", new BigDecimal("25.50")));

  private static Table load(String name, String mode) {
    return Client.open(mode, Map.of("scan-planning-mode", mode))
        .loadTable(TableIdentifier.of("db", name));
  }

  private static List<Object> describe(ContentFile<?> file) {
    return Arrays.asList(
        file.location(),
        file.content(),
        file.format(),
        file.specId(),
        file.partition().size() == 0 ? "" : file.partition().toString(),
        file.recordCount(),
        file.fileSizeInBytes(),
        file.firstRowId(),
        file.equalityFieldIds());
  }

  private static List<Object> plan(TableScan scan, Function<FileScanTask, Object> detail) {
    List<Object> tasks = new ArrayList<>();
    for (FileScanTask task : scan.planFiles()) {
      tasks.add(Arrays.asList(describe(task.file()), detail.apply(task)));
    }
    return tasks;
  }

  private static List<String> rows(IcebergGenerics.ScanBuilder scan) {
    List<String> rows = new ArrayList<>();
    scan.build().forEach(row -> rows.add(row.toString()));
    return rows;
  }

  @ParameterizedTest
  @ValueSource(strings = {"positions", "equalities", "vectors"})
  void filtersSelectTheSameFilesAndRows(String name) {
    Table ours = load(name, "server");
    Table theirs = load(name, "client");
    Function<FileScanTask, Object> offsets = task -> task.file().splitOffsets();
    for (Expression filter : FILTERS) {
      assertThat(plan(ours.newScan().filter(filter), offsets))
          .as("%s", filter)
          .containsExactlyInAnyOrderElementsOf(plan(theirs.newScan().filter(filter), offsets));
      assertThat(rows(IcebergGenerics.read(ours).where(filter)))
          .as("%s", filter)
          .containsExactlyInAnyOrderElementsOf(rows(IcebergGenerics.read(theirs).where(filter)));
    }
    assertThat(rows(IcebergGenerics.read(ours))).hasSize(27);
    assertThat(rows(IcebergGenerics.read(ours).where(equal(bucket("id", 1), 0)))).hasSize(27);
  }

  @ParameterizedTest
  @ValueSource(strings = {"positions", "equalities", "vectors"})
  void everySnapshotHasTheSameDeletesAndStatistics(String name) {
    Function<FileScanTask, Object> detail =
        task ->
            Arrays.asList(
                task.deletes().stream()
                    .map(file -> describe(file) + " at " + file.contentOffset())
                    .sorted()
                    .toList(),
                Map.copyOf(task.file().valueCounts()),
                Map.copyOf(task.file().nullValueCounts()),
                Map.copyOf(task.file().lowerBounds()),
                Map.copyOf(task.file().upperBounds()));
    Table ours = load(name, "server");
    Table theirs = load(name, "client");
    for (Snapshot snapshot : ours.snapshots()) {
      Function<Table, TableScan> scan =
          table ->
              table
                  .newScan()
                  .useSnapshot(snapshot.snapshotId())
                  .includeColumnStats(List.of("id", "price", "point.x"));
      assertThat(plan(scan.apply(ours), detail))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(plan(scan.apply(theirs), detail));
    }
  }

  /** Each task repeats the filter, so a long one fills several pages. */
  @ParameterizedTest
  @ValueSource(strings = "vectors")
  void pagesAreFollowed(String name) {
    Expression wide = in("id", LongStream.range(0, 200_000).boxed().toList());
    Function<FileScanTask, Object> deletes = task -> task.deletes().size();
    assertThat(plan(load(name, "server").newScan().filter(wide), deletes))
        .containsExactlyInAnyOrderElementsOf(plan(load(name, "client").newScan(), deletes));
  }
}

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Files;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Plans a scan, and prints the count and size of its files.
 *
 * <p>usage: Plan METADATA_FILE [FILTER]. A filter is JSON. With none, it plans one for each line
 * of input.
 */
public final class Plan {
  private Plan() {}

  /** Spares Java the start of Hadoop, and its checksum files. */
  private static final class LocalFileIO implements FileIO {
    private static final long serialVersionUID = 1;

    @Override
    public InputFile newInputFile(String path) {
      return Files.localInput(path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
      throw new UnsupportedOperationException("planning writes nothing");
    }

    @Override
    public void deleteFile(String path) {
      throw new UnsupportedOperationException("planning deletes nothing");
    }
  }

  private static String plan(Table table, String filter) throws IOException {
    long files = 0;
    long bytes = 0;
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().filter(ExpressionParser.fromJson(filter)).planFiles()) {
      for (FileScanTask task : tasks) {
        files++;
        bytes += task.file().fileSizeInBytes();
      }
    }
    return files + " files, " + bytes + " bytes";
  }

  public static void main(String[] args) throws IOException {
    if (args[0].equals("--version")) {
      System.out.println(IcebergBuild.version() + ", JDK " + Runtime.version().feature());
      return;
    }
    Table table = new BaseTable(new StaticTableOperations(args[0], new LocalFileIO()), "wide");
    if (args.length > 1) {
      System.out.println(plan(table, args[1]));
      return;
    }
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String filter = input.readLine(); filter != null; filter = input.readLine()) {
      System.out.println(plan(table, filter));
    }
  }
}

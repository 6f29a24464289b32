import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.CatalogTests;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's CatalogTests. */
class TableSuite extends CatalogTests<RESTCatalog> {
  private static final RESTCatalog CATALOG = Client.openForSuite("tables", Map.of());

  @TempDir private Path folder;

  @AfterEach
  void dropEverything() {
    Client.empty(CATALOG, Namespace.empty());
  }

  @Override
  protected RESTCatalog catalog() {
    return CATALOG;
  }

  @Override
  protected RESTCatalog initCatalog(String name, Map<String, String> settings) {
    return Client.openForSuite(name, settings);
  }

  @Override
  protected String baseTableLocation(TableIdentifier table) {
    return "file:" + folder + "/" + table.namespace() + "/" + table.name();
  }

  @Test
  @Override
  public void testCatalogWithCustomMetricsReporter() {
    assertThatThrownBy(super::testCatalogWithCustomMetricsReporter)
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContaining(".parquet\" is denied: it must be an absolute one");
    Assumptions.abort("It commits a data file with a relative path.");
  }

  @Override
  protected boolean requiresNamespaceCreate() {
    return true;
  }

  @Override
  protected boolean supportsNestedNamespaces() {
    return true;
  }

  @Override
  protected boolean supportsServerSideRetry() {
    return true;
  }

  @Override
  protected boolean supportsVariant() {
    return true;
  }
}

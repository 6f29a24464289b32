import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.view.ViewCatalogTests;
import org.junit.jupiter.api.AfterEach;

/** Iceberg's ViewCatalogTests. */
class ViewSuite extends ViewCatalogTests<RESTCatalog> {
  private static final RESTCatalog CATALOG = Client.openForSuite("views", Map.of());

  @AfterEach
  void dropEverything() {
    Client.empty(CATALOG, Namespace.empty());
  }

  @Override
  protected RESTCatalog catalog() {
    return CATALOG;
  }

  @Override
  protected Catalog tableCatalog() {
    return CATALOG;
  }

  @Override
  protected boolean requiresNamespaceCreate() {
    return true;
  }

  @Override
  protected boolean supportsServerSideRetry() {
    return true;
  }
}

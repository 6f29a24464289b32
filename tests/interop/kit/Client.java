import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTCatalog;

/** Java's REST client, pointed at the server under test. */
final class Client {
  private Client() {}

  static RESTCatalog open(String name, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("uri", System.getProperty("bergy.uri"));
    all.put("io-impl", "org.apache.iceberg.hadoop.HadoopFileIO");
    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize(name, all);
    return catalog;
  }

  /** With the default and overriding properties that the suites expect of their catalog. */
  static RESTCatalog openForSuite(String name, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>();
    for (int n = 1; n <= 2; n++) {
      all.put("table-default.default-key" + n, "catalog-default-key" + n);
      all.put("view-default.key" + n, "catalog-default-key" + n);
    }
    all.put("table-default.override-key3", "catalog-default-key3");
    all.put("view-default.key3", "catalog-default-key3");
    for (int n = 3; n <= 4; n++) {
      all.put("table-override.override-key" + n, "catalog-override-key" + n);
      all.put("view-override.key" + n, "catalog-override-key" + n);
    }
    all.putAll(settings);
    return open(name, all);
  }

  /** Drops everything below the namespace. */
  static void empty(RESTCatalog catalog, Namespace parent) {
    for (Namespace namespace : catalog.listNamespaces(parent)) {
      empty(catalog, namespace);
      catalog.listViews(namespace).forEach(catalog::dropView);
      catalog.listTables(namespace).forEach(table -> catalog.dropTable(table, false));
      catalog.dropNamespace(namespace);
    }
  }
}

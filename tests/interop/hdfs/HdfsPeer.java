import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.FileWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.test.MetricsAsserts;

/** HDFS with two name nodes and one data node. */
public final class HdfsPeer {
  private static final Configuration settings = new Configuration();
  private static MiniDFSCluster cluster;

  public static void main(String[] arguments) throws Exception {
    Responder.serve(
        Map.of(
            "start", HdfsPeer::start,
            "activate", HdfsPeer::activate,
            "files", HdfsPeer::files,
            "syncs", HdfsPeer::syncs));
  }

  private static Object start(JsonNode request) throws Exception {
    request.get("settings").fields().forEachRemaining(
        setting -> settings.set(setting.getKey(), setting.getValue().asText()));
    JsonNode ports = request.get("ports");
    MiniDFSNNTopology.NSConf service = new MiniDFSNNTopology.NSConf("lake");
    for (String name : List.of("a", "b")) {
      service.addNN(
          new MiniDFSNNTopology.NNConf(name)
              .setIpcPort(ports.get(name + ".rpc").asInt())
              .setHttpPort(ports.get(name + ".http").asInt()));
    }
    HATestUtil.setFailoverConfigurations(
        settings,
        "lake",
        List.of(
            "hdfs://127.0.0.1:" + ports.get("a.rpc"), "hdfs://127.0.0.1:" + ports.get("b.rpc")),
        ConfiguredFailoverProxyProvider.class);
    cluster =
        new MiniDFSCluster.Builder(settings, new File("dfs").getAbsoluteFile())
            .nnTopology(new MiniDFSNNTopology().addNameservice(service))
            .build();
    cluster.waitActive();
    cluster.transitionToActive(0);
    settings.set("fs.defaultFS", "hdfs://lake");
    try (Writer file = new FileWriter("gateway/core-site.xml")) {
      settings.writeXml(file);
    }
    return null;
  }

  private static Object activate(JsonNode request) throws Exception {
    int index = request.get("index").asInt();
    cluster.transitionToStandby(1 - index);
    cluster.transitionToActive(index);
    return null;
  }

  /** The files under a location, as Hadoop's own client lists them. */
  private static Object files(JsonNode request) throws Exception {
    Path folder = new Path(request.get("location").asText());
    List<String> locations = new ArrayList<>();
    for (var files = folder.getFileSystem(settings).listFiles(folder, true); files.hasNext(); ) {
      locations.add(files.next().getPath().toString());
    }
    return locations;
  }

  /** How often the data node has synced a block. */
  private static Object syncs(JsonNode request) {
    String source = cluster.getDataNodes().get(0).getMetrics().name();
    return MetricsAsserts.getLongCounter("FsyncCount", MetricsAsserts.getMetrics(source));
  }
}

import com.fasterxml.jackson.databind.JsonNode;
import java.io.FileWriter;
import java.io.Writer;
import java.util.Map;
import org.apache.hadoop.hdds.conf.OzoneConfiguration;
import org.apache.hadoop.ozone.MiniOzoneCluster;
import org.apache.hadoop.ozone.client.OzoneClient;
import org.apache.hadoop.ozone.s3.Gateway;
import org.apache.hadoop.ozone.s3.OzoneConfigurationHolder;
import org.apache.hadoop.security.authorize.ProxyUsers;

/** Ozone with one data node, its S3 gateway, and the buckets /s3v/lake and /volume/bucket. */
public final class OzonePeer {
  private static final OzoneConfiguration settings = new OzoneConfiguration();

  public static void main(String[] arguments) throws Exception {
    Responder.serve(Map.of("start", OzonePeer::start));
  }

  private static Object start(JsonNode request) throws Exception {
    for (Map.Entry<String, JsonNode> setting : request.get("settings").properties()) {
      settings.set(setting.getKey(), setting.getValue().asText());
    }
    MiniOzoneCluster cluster = MiniOzoneCluster.newBuilder(settings).setNumDatanodes(1).build();
    cluster.waitForClusterToBeReady();
    cluster.waitTobeOutOfSafeMode();
    try (OzoneClient client = cluster.newClient()) {
      client.getObjectStore().createS3Bucket("lake");
      client.getObjectStore().createVolume("volume");
      client.getObjectStore().getVolume("volume").createBucket("bucket");
    }
    ProxyUsers.refreshSuperUserGroupsConfiguration(settings);
    OzoneConfigurationHolder.setConfiguration(new OzoneConfiguration(settings));
    new Gateway().execute(new String[0]);
    settings.set("fs.defaultFS", "ofs://" + settings.get("ozone.om.address"));
    try (Writer file = new FileWriter("gateway/core-site.xml")) {
      settings.writeXml(file);
    }
    return null;
  }
}
